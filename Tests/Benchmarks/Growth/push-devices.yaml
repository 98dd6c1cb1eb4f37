# N devices have an interest each, and each interest is notified.
protocol: eventflit
duration: 60s
params: {N: 500}
nodes:
  hub: {role: server}
  api: {role: backend}
  push: {role: gateway}
  v: {role: client, count: $N, link: lan}
timeline:
  - {over: 2s, who: v, do: register}
  - {at: 3s, over: 2s, who: v, do: subscribe_interest, interest: i$index}
  - {at: 10s, every: 1ms, times: $N, who: api, do: notify, interests: i$n, data: hello}
expect:
  - {who: v, event: notification, count: 1}
