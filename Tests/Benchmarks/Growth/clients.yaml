# N clients get ten messages.
protocol: eventflit
duration: 60s
params: {N: 2000}
nodes:
  hub: {role: server}
  api: {role: backend}
  v: {role: client, count: $N, link: lan}
timeline:
  - {over: 2s, who: v, do: connect}
  - {at: 3s, who: v, do: subscribe, channel: c}
  - {at: 10s, every: 1s, times: 10, who: api, do: publish, channel: c, event: e, size: 100B}
expect:
  - delivered == $(N*10)
