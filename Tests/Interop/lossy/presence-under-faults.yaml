# Presence on degraded links.
protocol: eventflit
duration: 2m
nodes:
  hub: {role: server}
  api: {role: backend}
  a: {role: client, link: lte}
  b: {role: client}
timeline:
- who: [a, b]
  do: connect
- do: subscribe
  channel: presence-c
  who: [a, b]
  at: 12s
- {who: hub, do: close_sockets, at: 15s}
chaos:
  faults: [offline, partition, degrade, reset, crash]
seed: 902585
