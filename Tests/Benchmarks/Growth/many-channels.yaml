# Ten clients hold N channels each.
protocol: eventflit
duration: 60s
params: {N: 500}
nodes:
  hub: {role: server}
  api: {role: backend}
  v: {role: client, count: 10, link: lan}
timeline:
  - {over: 2s, who: v, do: connect}
  - {at: 3s, every: 1ms, times: $N, who: v, do: subscribe, channel: c-$n}
  - {at: 20s, every: 1ms, times: $N, who: api, do: publish, channel: c-$n, event: e, size: 50B}
  - {at: 35s, who: v, do: reset}
  - {at: 45s, every: 1ms, times: $N, who: v, do: unsubscribe, channel: c-$n}
expect:
  - delivered == $(N*10)
