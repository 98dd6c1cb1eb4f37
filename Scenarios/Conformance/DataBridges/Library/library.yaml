name: A library keeps its channel through all that a router may do
description: >
  Grades the one real library that connects to `squall serve`. Its application must use the key app-key, stay
  subscribed to the channel "conformance", and leave reconnecting to the library.
protocol: databridges
duration: 5m
tags: [conformance]
params:
  channel: conformance
  # How long the library may take to come at first, and to come back.
  start: 2m
  retry: 15s
  # Less than its first wait.
  too_soon: 900ms
  # For the simulated client, which plays the part when no real one can.
  defect: none

nodes:
  hub: {role: peer}
  app: {role: client, real: true, count: 1, defects: [$defect], options: {routers: hub}}

timeline:
  - {who: app, do: connect}
  - {who: app, do: subscribe, channel: $channel}
  - {when: {who: hub, event: done}, after: 50ms, do: stop}

  - {who: hub, do: accept, socket: login, upgrade: false, within: $start}
  - {who: hub, do: respond, socket: login, data: {secured: false, wsip: <wsip>, wsport: <wsport>, sessionkey: key-1}}
  - {who: hub, do: accept}
  - {who: hub, do: send,
     data: '0{"sid":"1","upgrades":[],"pingInterval":25000,"pingTimeout":20000,"maxPayload":1000000}'}
  - {who: hub, do: send, data: '40{"sid":"namespace"}'}
  - {who: hub, do: send, message: {type: system, subject: "connection:success", payload: session-1}}
  - {who: hub, do: expect, message: {fenceid: $channel}, keep: {type: type, sid: sid}}
  - {who: hub, do: send, message: {type: <type>, subject: success, sid: <sid>, fenceid: $channel}}
  - {who: hub, do: wait, time: 1s}
  - {who: hub, do: send, message: {type: system, subject: rttping, t1: 1767225600123}}
  - {who: hub, do: expect, message: {subject: rttpong, t1: 1767225600123}, rule: databridges.rttping.answered,
     otherwise: continue}
  # Come back after a wait, and subscribe again.
  - {who: hub, do: hang_up, abruptly: true}
  - {who: hub, do: accept, socket: login, absent: true, within: $too_soon, rule: databridges.library.backoff}
  - {who: hub, do: accept, socket: login, upgrade: false, within: $retry, rule: databridges.library.reconnects}
  - {who: hub, do: respond, socket: login, data: {secured: false, wsip: <wsip>, wsport: <wsport>, sessionkey: key-2}}
  - {who: hub, do: accept}
  - {who: hub, do: send,
     data: '0{"sid":"2","upgrades":[],"pingInterval":25000,"pingTimeout":20000,"maxPayload":1000000}'}
  - {who: hub, do: send, data: '40{"sid":"namespace"}'}
  - {who: hub, do: send, message: {type: system, subject: "connection:success", payload: session-2}}
  - {who: hub, do: expect, message: {fenceid: $channel}, keep: {type: type, sid: sid}, rule: databridges.library.replays}
  - {who: hub, do: send, message: {type: <type>, subject: success, sid: <sid>, fenceid: $channel}}
  - {who: hub, do: wait, time: 1s}
  # Go on trying through a login that fails.
  - {who: hub, do: hang_up}
  - {who: hub, do: accept, socket: login, upgrade: false, within: $retry, rule: databridges.library.reconnects}
  - {who: hub, do: respond, socket: login, status: 503}
  - {who: hub, do: accept, socket: login, upgrade: false, within: $retry, rule: databridges.library.reconnects}
  - {who: hub, do: respond, socket: login, data: {secured: false, wsip: <wsip>, wsport: <wsport>, sessionkey: key-3}}
  - {who: hub, do: accept}
  - {who: hub, do: send,
     data: '0{"sid":"3","upgrades":[],"pingInterval":25000,"pingTimeout":20000,"maxPayload":1000000}'}
  - {who: hub, do: send, data: '40{"sid":"namespace"}'}
  - {who: hub, do: send, message: {type: system, subject: "connection:success", payload: session-3}}
  - {who: hub, do: expect, message: {fenceid: $channel}, keep: {type: type, sid: sid}, rule: databridges.library.replays}
  - {who: hub, do: send, message: {type: <type>, subject: success, sid: <sid>, fenceid: $channel}}
  - {who: hub, do: wait, time: 1s}
  # Come back when asked to, and let go of the old socket.
  - {who: hub, do: send, message: {type: system, subject: reconnect}}
  - {who: hub, do: expect, frame: end, within: 3s, rule: databridges.library.closes-old-socket, otherwise: continue}
  - {who: hub, do: accept, socket: login, upgrade: false, within: $retry, rule: databridges.library.reconnects}
  - {who: hub, do: respond, socket: login, data: {secured: false, wsip: <wsip>, wsport: <wsport>, sessionkey: key-4}}
  # Under its old name, this would close the old socket, which makes some libraries reconnect once more.
  - {who: hub, do: accept, socket: new}
  - {who: hub, do: send, socket: new,
     data: '0{"sid":"4","upgrades":[],"pingInterval":25000,"pingTimeout":20000,"maxPayload":1000000}'}
  - {who: hub, do: send, socket: new, data: '40{"sid":"namespace"}'}
  - {who: hub, do: send, socket: new, message: {type: system, subject: "connection:success", payload: session-4}}
  - {who: hub, do: expect, socket: new, message: {fenceid: $channel}, keep: {type: type, sid: sid},
     rule: databridges.library.replays}
  - {who: hub, do: send, socket: new, message: {type: <type>, subject: success, sid: <sid>, fenceid: $channel}}
  - {who: hub, do: wait, time: 1s}
