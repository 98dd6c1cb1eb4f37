# Six checks fail for the server, whose story has every connection in it.
protocol: eventflit
duration: 65s
params: {wrong: 0}
nodes:
  hub: {role: server}
  api: {role: backend}
  v: {role: client, count: 1000, link: lan}
timeline:
  - {over: 2s, who: v, do: connect}
  - {at: 3s, who: v, do: subscribe, channel: c}
  - {at: 10s, every: 1s, times: 50, who: api, do: publish, channel: c, event: e, size: 100B}
expect:
  - {who: hub, at: 60s, check: connected == $(1000 + wrong)}
  - {who: hub, at: 61s, check: connected == $(1000 + wrong)}
  - {who: hub, at: 62s, check: connected == $(1000 + wrong)}
  - {who: hub, at: 63s, check: connected == $(1000 + wrong)}
  - {who: hub, at: 64s, check: connected == $(1000 + wrong)}
  - {who: hub, at: 65s, check: connected == $(1000 + wrong)}
