# The channels of one client, which it joins, publishes to, asks for again after a reset, and leaves.
protocol: databridges
duration: 90s
params: {N: 1000}
nodes:
  hub: {role: router, options: {max_channels: $N}}
  app: {role: client, link: lan}
timeline:
  - {who: app, do: connect}
  - {at: 3s, every: 1ms, times: $N, who: app, do: subscribe, channel: c-$n}
  - {at: 20s, every: 1ms, times: $N, who: app, do: publish, channel: c-$n, event: e, size: 50B}
  - {at: 20s, every: 1ms, times: $N, who: app, do: is_online, channel: c-$n}
  - {at: 40s, who: app, do: reset}
  - {at: 60s, every: 1ms, times: $N, who: app, do: unsubscribe, channel: c-$n}
expect:
  - delivered == $N
  - {who: app, event: resubscribe_success, count: $N}
  - {who: app, event: unsubscribe_success, count: $N}
