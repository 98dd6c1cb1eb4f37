name: Two members lose one direction between them, and the third coordinates for both
include: [Parts/market.yaml]
duration: 90s

timeline:
  - {at: 20s, who: hub.0, do: partition, from: hub.1, one_way: true, for: 30s}

expect:
  - missed == 0
  - {between: [20s, 50s], who: hub.2, event: elected, count: 10}
  - {between: [30s, 50s], check: published.failed == 0}
  - {who: trader, event: status, where: {code: DATA_RESYNC}, count: 0}
