# N clients reach three servers through a proxy, and one server is drained and closes its sockets.
protocol: eventflit
duration: 60s
params: {N: 1000}
nodes:
  hub: {role: server, count: 3}
  api: {role: backend}
  edge: {role: proxy, options: {balance: least_connections}}
  v: {role: client, count: $N, link: lan, options: {servers: edge}}
timeline:
  - {over: 2s, who: v, do: connect}
  - {at: 3s, who: v, do: subscribe, channel: c}
  - {at: 5s, for: 30s, who: edge, do: drain, server: hub.0}
  - {at: 5s, who: hub.0, do: close_sockets, within: 2s}
  - {at: 20s, every: 1s, times: 10, who: api, do: publish, channel: c, event: e, size: 100B}
expect:
  - delivered == $(N*10)
