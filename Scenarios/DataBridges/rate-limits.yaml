name: What is over a rate limit is dropped, and its sender is told
description: >
  The hosted service lets a socket send ten messages a second. One chatty client meets that limit, and then a crowd
  meets the application's.
protocol: databridges
duration: 20s
tags: [limits]
params: {defect: none}

nodes:
  hub: {role: router, options: {socket_rate_limit: 10, rate_limit: 30}}
  api: {role: backend}
  sensor: {role: client, count: 5, defects: [$defect]}

timeline:
  - {who: api, do: subscribe, channel: readings}
  - {who: sensor, do: connect}
  - {who: sensor, do: connect_channel, channel: readings}
  - {at: 5s, every: 50ms, times: 40, who: sensor.0, do: publish, channel: readings, event: value, size: 20B}
  - {at: 10s, every: 100ms, times: 10, who: sensor, do: publish, channel: readings, event: value, size: 20B}

expect:
  - {between: [5s, 7s], check: delivered == 20}
  - {between: [10s, 11s], check: delivered == 30}
  - missed == 40
  - {who: sensor.0, event: error, where: {code: ERR_SOCKET_RATELIMIT_EXCEEDED}, count: 2}
  - {who: sensor, event: error, between: [10s, 12s], field: code,
     sequence: [ERR_RATELIMIT_EXCEEDED, ERR_RATELIMIT_RESTORED]}
  - connected == 5
