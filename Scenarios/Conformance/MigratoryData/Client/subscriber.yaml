name: A client recovers from a gap, a lost connection, silence and a close
description: >
  Grades one client that connects over WebSocket, stays subscribed to /conformance and has the default reconnect options.
  Under serve, a real one takes the place of the simulated one.
protocol: migratorydata
tags: [conformance]
duration: 4m
params: {client_defect: none}

nodes:
  hub: {role: peer}
  app: {role: client, real: true, count: 1, defects: [$client_defect], options: {servers: hub}}

timeline:
  - {who: app, do: subscribe, subject: /conformance}
  - {who: app, do: connect}
  - {when: {who: hub, event: done}, after: 50ms, do: stop}

  - {who: hub, do: accept, within: 1m}
  - {who: hub, do: expect, message: {type: hello, version: 1}}
  - {who: hub, do: send, message: {type: welcome}}
  - {who: hub, do: expect, message: {type: subscribe, mode: new, subject: /conformance}, keep: {request: request}}
  - {who: hub, do: send, message: {type: subscribed, request: <request>, subject: /conformance}}
  - {who: hub, do: send,
     message: {type: message, number: 1, stamp: "1.1", position: "1.0", subject: /conformance, content: a}}
  # Members that lag may repeat a message. After it, 1.1 is left out.
  - {who: hub, do: send,
     message: {type: message, number: 1, stamp: "1.1", position: "1.0", subject: /conformance, content: a}}
  - {who: hub, do: send,
     message: {type: message, number: 3, stamp: "1.3", previous: "1.1", position: "1.2", subject: /conformance, content: c}}
  - {who: hub, do: expect, message: {type: subscribe, mode: resume, position: "1.0"}, rule: migratorydata.client.resumes}

  - {who: hub, do: hang_up, abruptly: true}
  - {who: hub, do: accept, within: 6s, rule: migratorydata.client.backoff}
  - {who: hub, do: expect, message: {type: hello}}
  - {who: hub, do: send, message: {type: welcome}}
  - {who: hub, do: expect, message: {type: subscribe, mode: resume, position: "1.0"}, rule: migratorydata.client.resumes}

  - {who: hub, do: expect, frame: end, absent: true, within: 30s, rule: migratorydata.client.detects-silence}
  - {who: hub, do: expect, frame: end, within: 11s, rule: migratorydata.client.detects-silence}
  - {who: hub, do: accept, absent: true, path: /socket, within: 9s, rule: migratorydata.client.backoff}
  - {who: hub, do: accept, within: 2s, rule: migratorydata.client.backoff}
  - {who: hub, do: expect, message: {type: hello}}
  - {who: hub, do: send, fragments: 3, chop: 2B, message: {type: welcome}}
  - {who: hub, do: expect, message: {type: subscribe, mode: resume, position: "1.0"}, rule: websocket.message.reassembly}
  - {who: hub, do: send, frame: ping, data: marco}
  - {who: hub, do: expect, frame: pong, match: marco, rule: websocket.ping.answered, otherwise: continue}

  # A server or a proxy that shuts down closes with 1001 or 1000. Neither means that the client is to stay away.
  - {who: hub, do: send, frame: close, code: 1001}
  - {who: hub, do: accept, within: 30s, rule: migratorydata.client.resumes}
  - {who: hub, do: expect, message: {type: hello}}
  - {who: hub, do: send, message: {type: welcome}}
  - {who: hub, do: expect, message: {type: subscribe, mode: resume, position: "1.0"}, rule: migratorydata.client.resumes}
  - {who: hub, do: send, frame: close, code: 1000}
  - {who: hub, do: accept, within: 30s, rule: migratorydata.client.resumes}
  - {who: hub, do: expect, message: {type: hello}}
  - {who: hub, do: send, message: {type: welcome}}
  - {who: hub, do: expect, message: {type: subscribe, mode: resume, position: "1.0"}, rule: migratorydata.client.resumes}

  # A server must not mask.
  - {who: hub, do: send, frame: pong, masked: true}
  - {who: hub, do: expect, frame: end, within: 3s, rule: websocket.error.closes}

expect:
  - {violates: websocket.frame.masking, who: hub}
  - {violates: migratorydata.delivery.one-order, who: hub}
