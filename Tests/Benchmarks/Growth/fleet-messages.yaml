# N messages cross a fleet's backplane.
protocol: eventflit
duration: 60s
params: {N: 1500}
nodes:
  bus: {role: backplane}
  hub: {role: server, count: 3, options: {backplane: bus}}
  api: {role: backend}
  v: {role: client, count: 10, link: lan}
timeline:
  - {over: 2s, who: v, do: connect}
  - {at: 3s, who: v, do: subscribe, channel: c}
  - {at: 10s, every: 1ms, times: $N, who: api, do: publish, channel: c, event: e, size: 100B}
expect:
  - delivered == $(N*10)
