name: Messages of several segments cross a lossy link
protocol: eventflit
duration: 2m
nodes:
  hub: {role: server}
  api: {role: backend}
  app: {role: client, link: {latency: 5ms, loss: 3%}}
timeline:
  - {who: app, do: connect}
  - {who: app, do: subscribe, channel: a}
  - {at: 10s, every: 1s, times: 100, who: api, do: publish, channel: a, event: e, size: 8KiB}
