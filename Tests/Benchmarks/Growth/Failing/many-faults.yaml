# Six checks fail for a client among others that are all struck by faults.
protocol: eventflit
duration: 60s
params: {wrong: 0}
nodes:
  hub: {role: server}
  api: {role: backend}
  v: {role: client, count: 1000, link: lan}
timeline:
  - {over: 2s, who: v, do: connect}
  - {at: 3s, who: v, do: subscribe, channel: c}
  - {at: 5s, every: 1s, times: 40, for: 100ms, who: v, do: degrade, latency: 5ms}
expect:
  - {who: v.0, check: connects == $(1 + wrong)}
  - {who: v.1, check: connects == $(1 + wrong)}
  - {who: v.2, check: connects == $(1 + wrong)}
  - {who: v.3, check: connects == $(1 + wrong)}
  - {who: v.4, check: connects == $(1 + wrong)}
  - {who: v.5, check: connects == $(1 + wrong)}
