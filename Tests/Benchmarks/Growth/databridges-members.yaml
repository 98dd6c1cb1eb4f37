# The members of one system channel, who join and leave while a backend watches.
protocol: databridges
duration: 40s
params: {N: 700}
nodes:
  hub: {role: router}
  api: {role: backend}
  app: {role: client, count: $N, link: lan}
timeline:
  - {at: 1s, who: api, do: subscribe, channel: "sys:audit"}
  - {at: 2s, over: 5s, who: app, do: connect}
  - {at: 10s, over: 5s, who: app, do: subscribe, channel: "sys:audit"}
  - {at: 20s, over: 10s, who: app, do: unsubscribe, channel: "sys:audit"}
expect:
  - {who: api, event: member_added, count: $N}
  - {who: api, event: member_removed, count: $N}
