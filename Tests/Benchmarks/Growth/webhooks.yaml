# N channels are occupied and vacated, and each change makes a webhook.
protocol: eventflit
duration: 60s
params: {N: 600}
nodes:
  hub: {role: server, options: {webhooks: true}}
  api: {role: backend}
  v: {role: client, count: $N, link: lan}
timeline:
  - {over: 2s, who: v, do: connect}
  - {at: 3s, over: 10s, for: 20s, who: v, do: subscribe, channel: c-$index}
expect:
  - {who: api, event: webhook, count: $(N*2)}
