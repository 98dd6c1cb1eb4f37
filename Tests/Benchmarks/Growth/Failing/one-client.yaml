# Six checks fail for the one client that all messages go to.
protocol: eventflit
duration: 3h
params: {wrong: 0}
nodes:
  hub: {role: server}
  api: {role: backend}
  v: {role: client, link: lan}
timeline:
  - {who: v, do: connect}
  - {who: v, do: subscribe, channel: c}
  - {at: 10s, every: 1s, times: 10000, who: api, do: publish, channel: c, event: e, size: 100B}
expect:
  - {who: v, event: message, count: $(10000 + wrong)}
  - {who: v, check: delivered == $(10000 + wrong)}
  - {who: v, check: duplicated == $(0 + wrong)}
  - {who: v, check: reordered == $(0 + wrong)}
  - {who: v, check: connects == $(1 + wrong)}
  - {who: v, check: connected == $(1 + wrong)}
