name: Joins and leaves pair up through churn, and ghosts leave with the heartbeat
description: >
  Players come and go for two minutes. Then some vanish without a word, and are members until the router has gone
  without their pings for 45 seconds.
protocol: databridges
duration: 5m
tags: [presence]
params: {defect: none}

nodes:
  hub: {role: router, defects: [$defect]}
  monitor: {role: backend}
  player: {role: client, count: 40, link: wifi}

groups:
  ghosts: 25% of player
  living: player except ghosts

timeline:
  - {who: monitor, do: subscribe, channel: "prs:lobby"}
  - {at: 1s, who: player, do: connect}
  - {at: 1s, who: player, do: subscribe, channel: "prs:lobby"}
  - {at: 10s, until: 130s, who: player, do: churn, stay: 30s, away: 10s}
  - {at: 3m, who: ghosts, do: offline}

expect:
  - {at: 100s, check: members < 40}
  - {between: [150s, 3m], check: rosters.wrong == 0}
  - {between: [150s, 190s], check: members == 40}
  - {at: 230s, check: members == 30}
  - {who: [living, monitor], event: member_removed, between: [3m, 5m], count: 10}
  - {who: [living, monitor], check: rosters.wrong == 0}
