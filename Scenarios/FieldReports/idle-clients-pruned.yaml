name: An idle client that answers ping frames is kept
description: >
  A mobile app subscribes and then sends no events. In laravel/reverb#224 the server did not count its pong frames
  as activity, and closed it as stale. --set defect=ignore_pong_frames brings that back.
protocol: eventflit
duration: 10m
tags: [field-report]
params: {defect: none}

nodes:
  hub: {role: server, defects: [$defect]}
  app: {role: client, link: {latency: 35ms}, options: {activity_timeout: 1h}}

timeline:
  - {who: app, do: connect}
  - {who: app, do: subscribe, channel: news}

expect:
  - connects == 1
  - {who: hub, event: received, where: {type: pong}, count: 4}
