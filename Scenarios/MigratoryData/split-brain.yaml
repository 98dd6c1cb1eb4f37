name: A member that is cut off from its peers sends its clients away
description: With --set defect=no_fencing it keeps them, and the cluster has two histories.
include: [Parts/market.yaml]
duration: 90s

nodes:
  # It can reach only the member on the wrong side.
  stranded: {role: client, link: lan, options: {servers: hub.0}}

timeline:
  - {at: 1s, who: stranded, do: connect}
  - {at: 5s, until: 65s, every: 1s, who: stranded, do: publish, subject: /stocks/$(n % 4), size: 140B}
  - {at: 20s, who: hub.0, do: partition, from: hub, for: 30s}

expect:
  - missed == 0
  - {who: hub.0, event: state, field: to, sequence: [serving, fenced, serving]}
  - {between: [28s, 50s], who: hub.0, check: connected == 0}
  - {between: [20001ms, 50s], who: stranded, event: status, where: {code: PUBLISH_OK}, count: 0}
  - {who: trader, event: status, where: {code: DATA_RESYNC}, count: 0}
