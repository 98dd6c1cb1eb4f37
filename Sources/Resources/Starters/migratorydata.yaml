# Run this with `squall run FILE`. `squall explain migratorydata` lists the options, actions and events.
name: A cluster loses a member, and no message
protocol: migratorydata
duration: 2m
params: {traders: 20}

nodes:
  hub: {role: server, count: 3, link: lan, options: {delivery: guaranteed}}
  feed: {role: client, link: lan}
  trader: {role: client, count: $traders, link: lan}

timeline:
  - {at: 1s, who: [feed, trader], do: connect}
  - {at: 2s, who: trader, do: subscribe, subject: /stocks}
  - {at: 10s, every: 1s, times: 60, who: feed, do: publish, subject: /stocks, size: 140B}
  - {at: 30s, who: hub.0, do: crash, for: 20s}

expect:
  - {who: trader, check: connected == $traders}
  - delivered > 0
  - missed == 0
  - duplicated == 0
