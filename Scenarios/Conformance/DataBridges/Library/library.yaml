name: A library keeps its channel through all that a router may do
description: >
  Grades the one real library that connects to `squall serve`. Its application must use the key app-key, stay
  subscribed to the channel "conformance", and leave reconnecting to the library. To be graded on trust tokens and
  reply ids too, it also stays subscribed to "pvt:conformance", with tokens that are signed with app-secret, and offers
  a client function named "echo".
protocol: databridges
duration: 5m
tags: [conformance]
params:
  channel: conformance
  private: "pvt:conformance"
  login: "*/auth"
  # The library's revision of Engine.IO: 3 or 4.
  eio: 3
  # How long the library may take to come at first, and to come back.
  start: 2m
  retry: 15s
  # Less than its first wait.
  too_soon: 900ms
  # For the simulated client, which plays the part when no real one can.
  defect: none

nodes:
  hub: {role: peer}
  app: {role: client, real: true, count: 1, defects: [$defect],
        options: {routers: hub, engine_io: $eio, cf: {echo: {reply: "1"}}}}

timeline:
  - {who: app, do: connect}
  - {who: app, do: subscribe, channel: $channel}
  - {who: app, do: subscribe, channel: $private}
  - {when: {who: hub, event: done}, after: 50ms, do: stop}

  # The private channel, for an application that asks for it. Only a valid token gets in.
  - {who: hub, do: whenever, message: {fenceid: $private}, keep: {asked: type, handle: sid},
     reply: {type: <asked>, subject: access_denied, sid: <handle>, fenceid: $private}}
  - {who: hub, do: whenever, signed: true, message: {fenceid: $private}, keep: {asked: type, handle: sid},
     reply: {type: <asked>, subject: success, sid: <handle>, fenceid: $private}}

  - {who: hub, do: accept, socket: login, upgrade: false, path: $login, within: $start}
  - {who: hub, do: respond, socket: login, data: {secured: false, wsip: <wsip>, wsport: <wsport>, sessionkey: key-1}}
  - {who: hub, do: accept}
  - {who: hub, do: send,
     data: '0{"sid":"1","upgrades":[],"pingInterval":25000,"pingTimeout":20000,"maxPayload":1000000}'}
  - {who: hub, do: send, data: '40{"sid":"namespace"}'}
  - {who: hub, do: send, message: {type: system, subject: "connection:success", payload: session-1}}
  - {who: hub, do: expect, message: {fenceid: $channel}, keep: {type: type, sid: sid}}
  - {who: hub, do: send, message: {type: <type>, subject: success, sid: <sid>, fenceid: $channel}}
  # Only in revision 4 is it the router that pings, with the packet 2. In revision 3 this comes to 6, which does nothing.
  - {who: hub, do: send, data: $(18 - 4 * eio)}
  # A library that has no such function says nothing.
  - {who: hub, do: send, message: {type: cf_call, subject: echo, rsub: reply-1, sid: "0", sourceid: "api#squall##"}}
  - {who: hub, do: send, frame: ping, data: marco}
  - {who: hub, do: expect, frame: pong, match: marco, rule: websocket.ping.answered, otherwise: continue}
  - {who: hub, do: wait, time: 1s}
  - {who: hub, do: send, message: {type: system, subject: rttping, t1: 1767225600123}}
  - {who: hub, do: expect, message: {subject: rttpong, t1: 1767225600123}, rule: databridges.rttping.answered,
     otherwise: continue}
  # Come back after a wait, and subscribe again.
  - {who: hub, do: hang_up, abruptly: true}
  - {who: hub, do: accept, socket: login, absent: true, path: $login, within: $too_soon,
     rule: databridges.library.backoff}
  - {who: hub, do: accept, socket: login, upgrade: false, path: $login, within: $retry,
     rule: databridges.library.reconnects}
  - {who: hub, do: respond, socket: login, data: {secured: false, wsip: <wsip>, wsport: <wsport>, sessionkey: key-2}}
  - {who: hub, do: accept}
  - {who: hub, do: send,
     data: '0{"sid":"2","upgrades":[],"pingInterval":25000,"pingTimeout":20000,"maxPayload":1000000}'}
  - {who: hub, do: send, data: '40{"sid":"namespace"}'}
  - {who: hub, do: send, message: {type: system, subject: "connection:success", payload: session-2}}
  - {who: hub, do: expect, message: {fenceid: $channel}, keep: {type: type, sid: sid}, rule: databridges.library.replays}
  - {who: hub, do: send, message: {type: <type>, subject: success, sid: <sid>, fenceid: $channel}}
  - {who: hub, do: wait, time: 1s}
  # Come back to a router that was going away, and go on trying through a login that fails.
  - {who: hub, do: send, frame: close, code: 1001}
  - {who: hub, do: accept, socket: login, upgrade: false, path: $login, within: $retry,
     rule: databridges.library.reconnects}
  - {who: hub, do: respond, socket: login, status: 503}
  - {who: hub, do: accept, socket: login, upgrade: false, path: $login, within: $retry,
     rule: databridges.library.reconnects}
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
  - {who: hub, do: accept, socket: login, upgrade: false, path: $login, within: $retry,
     rule: databridges.library.reconnects}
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
  # Come back after a normal close too, to a greeting in pieces.
  - {who: hub, do: send, socket: new, frame: close, code: 1000}
  - {who: hub, do: accept, socket: login, upgrade: false, path: $login, within: $retry,
     rule: databridges.library.reconnects}
  - {who: hub, do: respond, socket: login, data: {secured: false, wsip: <wsip>, wsport: <wsport>, sessionkey: key-5}}
  - {who: hub, do: accept, socket: new}
  - {who: hub, do: send, socket: new,
     data: '0{"sid":"5","upgrades":[],"pingInterval":25000,"pingTimeout":20000,"maxPayload":1000000}'}
  - {who: hub, do: send, socket: new, data: '40{"sid":"namespace"}'}
  - {who: hub, do: send, socket: new, fragments: 3, chop: 7B,
     message: {type: system, subject: "connection:success", payload: session-5}}
  - {who: hub, do: expect, socket: new, message: {fenceid: $channel}, keep: {type: type, sid: sid},
     rule: websocket.message.reassembly}
  - {who: hub, do: send, socket: new, message: {type: <type>, subject: success, sid: <sid>, fenceid: $channel}}
  - {who: hub, do: wait, time: 100ms}
