# Six checks fail for a server that is sent large requests, and passes each on to one client.
protocol: eventflit
duration: 1h
params: {wrong: 0}
nodes:
  hub: {role: server}
  api: {role: backend}
  v: {role: client, link: lan}
timeline:
  - {who: v, do: connect}
  - {who: v, do: subscribe, channel: c}
  - {at: 10s, every: 1s, times: 1000, who: api, do: publish, channel: c, event: e, size: 10kB}
expect:
  - {who: hub, at: 50m, check: connected == $(1 + wrong)}
  - {who: hub, at: 51m, check: connected == $(1 + wrong)}
  - {who: hub, at: 52m, check: connected == $(1 + wrong)}
  - {who: hub, at: 53m, check: connected == $(1 + wrong)}
  - {who: hub, at: 54m, check: connected == $(1 + wrong)}
  - {who: hub, at: 55m, check: connected == $(1 + wrong)}
