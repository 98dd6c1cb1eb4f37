name: Ten nodes for five minutes
protocol: eventflit
duration: 5m
params: {period: 2s}

nodes:
  hub: {role: server, link: lan}
  api: {role: backend, link: lan}
  viewer: {role: client, count: 8, link: lte}

timeline:
  - {who: viewer, do: connect}
  - {who: viewer, do: subscribe, channel: presence-room}
  - {at: 2s, every: $period, who: api, do: publish, channel: presence-room, event: tick, size: 200B}
