# A server is cut off from N nodes by as many faults, while it passes on N messages.
protocol: eventflit
duration: 60s
params: {N: 1000}
nodes:
  hub: {role: server}
  api: {role: backend}
  v: {role: client, count: 5, link: lan}
  other: {role: client, count: $N, link: lan}
timeline:
  - {who: v, do: connect}
  - {who: v, do: subscribe, channel: c}
  - {at: 1s, every: 100us, times: $N, for: 20s, who: hub, do: partition, from: other.$n}
  - {at: 5s, every: 1ms, times: $N, who: api, do: publish, channel: c, event: e, size: 100B}
  - {at: 19s, who: other.0, do: connect}
expect:
  - delivered == $(N*5)
  - {who: other, at: 20s, check: connected == 0}
