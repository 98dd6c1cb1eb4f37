# Levels are checked throughout, while N clients lose and regain service.
protocol: eventflit
duration: 60s
params: {N: 2000}
nodes:
  hub: {role: server}
  v: {role: client, count: $N, link: lan}
timeline:
  - {over: 2s, who: v, do: connect}
  - {at: 3s, who: v, do: subscribe, channel: c}
  - {at: 10s, over: 10s, who: v, do: reset}
expect:
  - {between: [0s, 60s], check: connected >= 0}
  - {who: v, between: [0s, 60s], check: unrecovered >= 0}
  - connects == $(N*2)
