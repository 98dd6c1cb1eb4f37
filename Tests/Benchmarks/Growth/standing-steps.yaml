# A client that crashes has N subscriptions to repeat, and then ends them.
protocol: eventflit
duration: 60s
params: {N: 900}
nodes:
  hub: {role: server}
  v: {role: client, link: lan}
timeline:
  - {who: v, do: connect}
  - {at: 1s, every: 1ms, times: $N, for: 40s, who: v, do: subscribe, channel: c-$n}
  - {at: 12s, for: 15s, who: v, do: crash}
  - {at: 13s, every: 1ms, times: $N, who: v, do: subscribe, channel: c-$n}
expect:
  - {who: v, event: subscription_succeeded, count: $(N*2)}
