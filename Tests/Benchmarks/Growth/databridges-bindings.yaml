# The bindings of one client: half to an event each, and half to one event on a channel each.
protocol: databridges
duration: 60s
params: {N: 1000}
nodes:
  hub: {role: router, options: {max_channels: $(N + 1)}}
  api: {role: backend}
  app: {role: client, link: lan}
timeline:
  - {who: app, do: connect}
  - {at: 2s, who: app, do: subscribe, channel: c}
  - {at: 2s, every: 1ms, times: $N, who: app, do: subscribe, channel: c-$n}
  - {at: 15s, burst: $N, who: app, do: bind, id: a$n, object: channel, channel: c, event: e$n}
  - {at: 15s, burst: $N, who: app, do: bind, id: b$n, object: channel, channel: c-$n, event: e}
  - {at: 20s, every: 1ms, times: $N, who: api, do: publish, channel: c, event: e$n, size: 20B}
  - {at: 20s, every: 1ms, times: $N, who: api, do: publish, channel: c-$n, event: e, size: 20B}
  - {at: 50s, burst: $N, who: app, do: unbind, id: a$n}
  - {at: 50s, burst: $N, who: app, do: unbind, object: channel, channel: c-$n}
expect:
  - {who: app, event: callback, count: $(2 * N)}
