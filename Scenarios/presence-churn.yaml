name: Rosters agree after churn, and ghosts leave when their pings fail
description: >
  Players come and go for two minutes. Then some vanish without a word, and stay in everyone's roster
  until the server's ping to them has gone unanswered.
protocol: eventflit
duration: 5m
tags: [presence]

nodes:
  hub: {role: server, options: {activity_timeout: 30s, pong_timeout: 15s}}
  api: {role: backend}
  player: {role: client, count: 40, link: wifi, options: {user_id: player-$index}}

groups:
  ghosts: 25% of player
  living: player except ghosts

timeline:
  - {at: 0s, over: 4s, who: player, do: connect}
  - {at: 0s, who: player, do: subscribe, channel: presence-lobby}
  - {at: 10s, until: 130s, who: player, do: churn, stay: 30s, away: 10s}
  - {at: 3m, who: ghosts, do: offline}

expect:
  - {at: 100s, check: members < 40}
  - {between: [150s, 3m], check: rosters.wrong == 0}
  - {between: [150s, 190s], check: members == 40}
  - {at: 230s, check: members == 30}
  - {who: living, event: member_removed, between: [3m, 5m], count: 10}
  - {who: living, check: rosters.wrong == 0}
