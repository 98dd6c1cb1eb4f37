name: 200 viewers survive a server restart
description: >
  The server is down for five seconds in the middle of a match. Every viewer reconnects on the SDK's
  schedule, fetches a new signature and subscribes again. Eventflit keeps no history, so the scores
  published between the server's return and a viewer's are missed. A viewer whose reset is lost on the
  air believes that it is still connected, until its next ping.
protocol: eventflit
duration: 90s
tags: [restart]
params: {viewers: 200}

nodes:
  hub:
    role: server
    link: lan
    cpu: {per_accept: 500us, per_message: 50us, per_send: 10us}
    options: {activity_timeout: 15s}
  api: {role: backend, link: lan}
  viewer: {role: client, count: $viewers, link: lte}

timeline:
  - {at: 0s, who: viewer, do: subscribe, channel: private-scores}
  - {at: 0s, over: 5s, who: viewer, do: connect}
  - {at: 10s, every: 1s, times: 75, who: api, do: publish, channel: private-scores, event: score, size: 200B}
  - {at: 30500ms, who: hub, do: crash, for: 5s}

expect:
  - {at: 60s, check: connected == $viewers}
  - {who: viewer, event: state, where: {to: connected}, count: 2}
  - {between: [10s, 30s], check: missed == 0}
  - {between: [60s, 90s], check: missed == 0}
  - duplicated == 0
  - reordered == 0
  - latency.p99 < 500ms
  - recovery.max < 20s
