# Run this with `squall run FILE`. `squall explain eventflit` lists the options, actions and events.
name: Viewers come back after a restart
protocol: eventflit
duration: 2m
params: {viewers: 20}

nodes:
  hub: {role: server}
  api: {role: backend}
  viewer: {role: client, count: $viewers, link: wifi}

timeline:
  - {at: 0s, over: 5s, who: viewer, do: connect}
  - {at: 6s, who: viewer, do: subscribe, channel: private-scores}
  - {at: 10s, every: 1s, times: 100, who: api, do: publish, channel: private-scores, event: goal, size: 200B}
  - {at: 30s, who: hub, do: crash, for: 5s}

expect:
  - connected == $viewers
  - {between: [10s, 29s], check: missed == 0}
  - duplicated == 0
  - latency.p99 < 500ms
