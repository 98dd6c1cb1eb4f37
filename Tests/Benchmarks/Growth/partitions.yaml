# N clients are cut off one after another, and healed in the same way.
protocol: eventflit
duration: 60s
params: {N: 1500}
nodes:
  hub: {role: server}
  api: {role: backend}
  v: {role: client, count: $N, link: lan}
timeline:
  - {over: 2s, who: v, do: connect}
  - {at: 3s, who: v, do: subscribe, channel: c}
  - {at: 5s, over: 5s, who: v, do: partition, from: hub}
  - {at: 11s, every: 1s, times: 1, who: api, do: publish, channel: c, event: e, size: 100B}
  - {at: 12s, over: 5s, who: v, do: heal}
expect:
  - delivered == $N
