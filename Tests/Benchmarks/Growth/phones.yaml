# N phones are handed over, and then suspended until they lose their sockets.
protocol: eventflit
duration: 60s
params: {N: 600}
nodes:
  hub: {role: server}
  api: {role: backend}
  v: {role: client, count: $N, link: lte}
timeline:
  - {over: 2s, who: v, do: connect}
  - {at: 3s, who: v, do: subscribe, channel: c}
  - {at: 5s, over: 5s, who: v, do: handover, link: wifi, noticed: true}
  - {at: 15s, over: 5s, for: 10s, who: v, do: suspend, grace: 2s}
  - {at: 45s, every: 1s, times: 10, who: api, do: publish, channel: c, event: e, size: 100B}
expect:
  - connects >= $(N*3)
  - delivery_ratio > 99%
