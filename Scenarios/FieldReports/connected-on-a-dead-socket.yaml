name: A client finds out that its socket died while it was away
description: >
  The network is gone for five minutes, in which the server drops the socket. In pusher-websocket-swift#171 the
  client stayed "connected" for ever. --set defect=no_heartbeat brings that back.
protocol: eventflit
duration: 10m
tags: [field-report]
params: {defect: none}

nodes:
  hub: {role: server}
  phone: {role: client, link: {latency: 35ms}, defects: [$defect]}

timeline:
  - {who: phone, do: connect}
  - {at: 10s, for: 5m, who: phone, do: offline}
  - {at: 60s, who: hub, do: reset}

expect:
  - {who: phone, event: state, where: {to: reconnecting}, between: [150s, 151s], count: 1}
  - {who: phone, event: connection_established, count: 2}
  - {who: hub, check: connected == 1}
