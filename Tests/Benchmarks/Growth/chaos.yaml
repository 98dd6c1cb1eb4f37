# Ten clients get messages for N minutes, under random faults.
protocol: eventflit
duration: $(N)m
params: {N: 40}
nodes:
  hub: {role: server}
  api: {role: backend}
  v: {role: client, count: 10, link: lan}
timeline:
  - {who: v, do: connect}
  - {who: v, do: subscribe, channel: c}
  - {at: 1s, every: 10s, who: api, do: publish, channel: c, event: e, size: 100B}
chaos: {who: v, rate: 10/m, for: 10s}
expect:
  - delivered > $(N*50)
