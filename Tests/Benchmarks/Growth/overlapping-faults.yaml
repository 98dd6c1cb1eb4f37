# One client is under N faults of each kind that lasts, all at once.
protocol: eventflit
duration: 60s
params: {N: 3000}
nodes:
  hub: {role: server}
  api: {role: backend}
  v: {role: client, link: lan}
timeline:
  - {who: v, do: connect}
  - {who: v, do: subscribe, channel: c}
  - {at: 1s, every: 100us, times: $N, for: 5s, who: v, do: degrade, latency: $(n + 1)us}
  - {at: 1s, every: 100us, times: $N, for: 5s, who: v, do: skew, by: 1ms}
  - {at: 12s, every: 100us, times: $N, for: 5s, who: v, do: offline}
  - {at: 12s, every: 100us, times: $N, for: 5s, who: v, do: freeze}
  - {at: 22s, every: 100us, times: $N, for: 5s, who: v, do: partition, from: hub}
  - {at: 2s, every: 3s, times: 10, who: api, do: publish, channel: c, event: e, size: 100B}
expect:
  - delivered == 10
