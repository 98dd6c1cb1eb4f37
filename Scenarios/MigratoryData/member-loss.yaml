name: One member is lost under load, and no message is
description: Set fault to crash, freeze or offline, and members to 5. The seed chooses the member and the moment.
include: [Parts/market.yaml]
duration: 3m
params: {fault: crash}

timeline:
  - {at: 10s, rate: 6/m, times: 1, who: 1 of hub, do: $fault, for: 50s, name: loss}

expect:
  - missed == 0
  - {who: trader, event: status, where: {code: DATA_RESYNC}, count: 0}
  - {at: 3m, who: trader, check: connected == $traders}
