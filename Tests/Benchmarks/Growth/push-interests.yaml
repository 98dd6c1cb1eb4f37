# Two devices ask for N interests each, one by one.
protocol: eventflit
duration: 60s
params: {N: 490}
nodes:
  hub: {role: server}
  api: {role: backend}
  push: {role: gateway}
  v: {role: client, count: 2, link: lan}
timeline:
  - {who: v, do: register}
  - {at: 1s, every: 5ms, times: $N, who: v, do: subscribe_interest, interest: i$n}
expect:
  - {who: v, event: interest_subscribed, count: $N}
