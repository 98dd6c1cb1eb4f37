name: A reader that stops reading is cut off and the others never notice
description: >
  One dashboard freezes under a feed of 80 KiB a second. Its TCP buffers fill, then the server's send
  buffer, and the server closes it with code 4100. Once it thaws it reads the backlog, finds the close,
  and reconnects.
protocol: eventflit
duration: 60s
tags: [overflow]

nodes:
  hub: {role: server, link: lan, options: {send_buffer: 128KiB}}
  api: {role: backend}
  dashboard: {role: client, count: 10, link: {latency: 5ms, bandwidth: 50Mbit}}

groups:
  healthy: dashboard except dashboard.0

timeline:
  - {at: 0s, who: dashboard, do: connect}
  - {at: 0s, who: dashboard, do: subscribe, channel: metrics}
  - {at: 5s, every: 100ms, until: 55s, who: api, do: publish, channel: metrics, event: sample, size: 8KiB}
  - {at: 10s, who: dashboard.0, do: freeze, for: 20s}

expect:
  - overflows == 1
  - {who: hub, at: 25s, check: connected == 9}
  - {who: dashboard.0, event: error, where: {code: 4100}, count: 1}
  - {who: dashboard.0, check: missed > 0}
  - {who: dashboard.0, between: [40s, 60s], check: missed == 0}
  - {who: healthy, check: missed == 0}
  - {who: healthy, check: latency.max < 50ms}
