# N clients lose their server, and dial until it is back.
protocol: eventflit
duration: 60s
params: {N: 800}
nodes:
  hub: {role: server}
  v: {role: client, count: $N, link: lan}
timeline:
  - {over: 2s, who: v, do: connect}
  - {at: 3s, who: v, do: subscribe, channel: c}
  - {at: 10s, for: 10s, who: hub, do: crash}
expect:
  - connects == $(N*2)
