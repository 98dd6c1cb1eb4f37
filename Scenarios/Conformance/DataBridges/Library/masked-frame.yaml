name: A library closes its socket when a router masks a frame
description: Grades the one real library that connects to `squall serve`, with the key app-key.
protocol: databridges
duration: 3m
tags: [conformance]
params:
  login: "*/auth"
  # How long the library may take to come.
  start: 2m

nodes:
  hub: {role: peer}
  app: {role: client, real: true, count: 1, options: {routers: hub}}

timeline:
  - {who: app, do: connect}
  - {when: {who: hub, event: done}, after: 50ms, do: stop}

  - {who: hub, do: accept, socket: login, upgrade: false, path: $login, within: $start}
  - {who: hub, do: respond, socket: login, data: {secured: false, wsip: <wsip>, wsport: <wsport>, sessionkey: key}}
  - {who: hub, do: accept}
  - {who: hub, do: send,
     data: '0{"sid":"1","upgrades":[],"pingInterval":25000,"pingTimeout":20000,"maxPayload":1000000}'}
  - {who: hub, do: send, frame: pong, masked: true}
  - {who: hub, do: expect, frame: end, within: 3s, rule: websocket.error.closes}

expect:
  - {violates: websocket.frame.masking, who: hub}
