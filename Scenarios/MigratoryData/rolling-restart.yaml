name: Every member restarts in turn, and refills its cache from the others
include: [Parts/market.yaml]
duration: 2m

nodes:
  late: {role: client, link: lan}

timeline:
  - {at: 15s, every: 15s, times: $members, who: hub.$n, do: crash, for: 3s}
  # By now no member has run since the first messages were published.
  - {at: 100s, who: late, do: connect}
  - {at: 100s, who: late, do: subscribe, subject: /stocks/0, history: 1000}

expect:
  - missed == 0
  - {who: trader, event: status, where: {code: DATA_RESYNC}, count: 0}
  - {who: late, event: message, where: {type: HISTORICAL, epoch: 1, seq: 0}, count: 1}
