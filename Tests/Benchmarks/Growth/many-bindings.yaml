# One client has N bindings.
protocol: eventflit
duration: 60s
params: {N: 500}
nodes:
  hub: {role: server}
  api: {role: backend}
  v: {role: client, link: lan}
timeline:
  - {who: v, do: connect}
  - {who: v, do: subscribe, channel: c}
  - {at: 4s, burst: $N, who: v, do: bind, id: b$n, channel: c, event: e$n}
  - {at: 10s, every: 1ms, times: $N, who: api, do: publish, channel: c, event: e$n, size: 100B}
  - {at: 30s, burst: $N, who: v, do: unbind, id: b$n}
expect:
  - {who: v, event: callback, count: $N}
