# N messages are published at one instant, and cross a link that loses some.
protocol: eventflit
duration: 60s
params: {N: 900}
nodes:
  hub: {role: server}
  api: {role: backend}
  v: {role: client, count: 20, link: {base: lan, loss: 2%}}
timeline:
  - {over: 2s, who: v, do: connect}
  - {at: 3s, who: v, do: subscribe, channel: c}
  - {at: 10s, burst: $N, who: api, do: publish, channel: c, event: e, size: 50B}
expect:
  - delivered == $(N*20)
