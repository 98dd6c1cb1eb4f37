# A guaranteed cluster under load: three feeds publish on four subjects for a minute, and every trader follows two.
protocol: migratorydata
tags: [failover]
params:
  members: 3
  traders: 30
  defect: none
  client_defect: none

nodes:
  hub: {role: server, count: $members, link: lan, defects: [$defect], options: {delivery: guaranteed}}
  feed: {role: client, count: 3, link: lan, defects: [$client_defect]}
  trader: {role: client, count: $traders, link: {latency: 20ms, jitter: 5ms}, defects: [$client_defect]}

timeline:
  - {who: trader, do: subscribe, subject: [/stocks/$(index % 4), /stocks/$((index + 1) % 4)]}
  - {at: 1s, who: [feed, trader], do: connect}
  - {at: 5s, until: 65s, rate: 5/s, who: feed, do: publish, subject: /stocks/$((n + index) % 4), size: 140B}

expect:
  - duplicated == 0
  - reordered == 0
