# A run that costs next to nothing, for the commands that make or read many.
protocol: eventflit
duration: 10s
params: {clients: 2}
nodes:
  hub: {role: server}
  api: {role: backend}
  v: {role: client, count: $clients, link: wifi}
timeline:
  - {who: v, do: connect}
  - {who: v, do: subscribe, channel: c}
  - {at: 1s, every: 1s, times: 3, who: api, do: publish, channel: c, event: e, size: 100B}
expect:
  - published == 3
