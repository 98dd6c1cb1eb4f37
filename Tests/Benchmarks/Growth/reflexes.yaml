# N clients each answer their own events.
protocol: eventflit
duration: 60s
params: {N: 1000}
nodes:
  hub: {role: server}
  api: {role: backend}
  v: {role: client, count: $N, link: lan}
timeline:
  - {over: 2s, who: v, do: connect}
  - {at: 3s, who: v, do: subscribe, channel: c}
  - {when: {event: message, where: {channel: c}}, who: v, do: subscribe, channel: next-$n}
  - {at: 10s, every: 1s, times: 3, who: api, do: publish, channel: c, event: e, size: 100B}
expect:
  - {who: v, event: subscription_succeeded, count: 4}
