# Six checks fail at the end of a fan-out.
protocol: eventflit
duration: 65s
params: {wrong: 0}
nodes:
  hub: {role: server}
  api: {role: backend}
  v: {role: client, count: 2000, link: lan}
timeline:
  - {over: 2s, who: v, do: connect}
  - {at: 3s, who: v, do: subscribe, channel: c}
  - {at: 10s, every: 1s, times: 50, who: api, do: publish, channel: c, event: e, size: 100B}
expect:
  - {who: v.0, check: delivered == $(50 + wrong)}
  - {who: v.1, check: delivered == $(50 + wrong)}
  - {who: v.2, check: delivered == $(50 + wrong)}
  - {who: v.3, check: delivered == $(50 + wrong)}
  - {who: v.4, check: delivered == $(50 + wrong)}
  - {who: v.5, check: delivered == $(50 + wrong)}
