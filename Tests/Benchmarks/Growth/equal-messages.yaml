# Ten clients get N messages with the same data.
protocol: eventflit
duration: 60s
params: {N: 2000}
nodes:
  hub: {role: server}
  api: {role: backend}
  v: {role: client, count: 10, link: lan}
timeline:
  - {over: 2s, who: v, do: connect}
  - {at: 3s, who: v, do: subscribe, channel: c}
  - {at: 10s, every: 1ms, times: $N, who: api, do: publish, channel: c, event: e, data: same}
expect:
  - delivered == $(N*10)
