name: A client keeps its channel through all that a server may do
description: >
  Grades the one real client that connects to `squall serve`. Its application must use the key app-key, stay
  subscribed to the channel "conformance", and leave reconnecting to the SDK.
protocol: eventflit
duration: 5m
tags: [conformance]
params:
  dialect: eventflit
  channel: conformance
  # How long the client may take to come at first, and to come back.
  start: 2m
  retry: 15s
  # For the simulated client, which plays the part when no real one can.
  defect: none

nodes:
  hub: {role: peer}
  app: {role: client, real: true, count: 1, defects: [$defect], options: {servers: hub}}

timeline:
  - {who: app, do: connect}
  - {who: app, do: subscribe, channel: $channel}
  - {when: {who: hub, event: done}, after: 50ms, do: stop}

  - {who: hub, do: accept, within: $start}
  - {who: hub, do: send,
     data: {event: "$dialect:connection_established", data: '{"socket_id":"1.1","activity_timeout":2}'}}
  - {who: hub, do: expect, match: {event: "$dialect:subscribe", data: {channel: $channel}},
     rule: eventflit.client.subscribes}
  - {who: hub, do: send, data: {event: "$(dialect)_internal:subscription_succeeded", channel: $channel, data: "{}"}}
  # Both kinds of ping, and then silence for longer than the greeting allows.
  - {who: hub, do: send, frame: ping, data: marco}
  - {who: hub, do: expect, frame: pong, match: marco, rule: websocket.ping.answered, otherwise: continue}
  - {who: hub, do: send, data: {event: "$dialect:ping", data: "{}"}}
  - {who: hub, do: wait, time: 8s}
  # Come back at once, and subscribe again.
  - {who: hub, do: send, data: {event: "$dialect:error", data: {code: 4200, message: Reconnect}}}
  - {who: hub, do: send, frame: close, code: 4200}
  - {who: hub, do: accept, within: $retry, rule: eventflit.client.reconnects}
  - {who: hub, do: send,
     data: {event: "$dialect:connection_established", data: '{"socket_id":"1.2","activity_timeout":2}'}}
  - {who: hub, do: expect, match: {event: "$dialect:subscribe", data: {channel: $channel}},
     rule: eventflit.client.resubscribes}
  - {who: hub, do: send, data: {event: "$(dialect)_internal:subscription_succeeded", channel: $channel, data: "{}"}}
  # Come back after a second or more, to a greeting in pieces.
  - {who: hub, do: send, data: {event: "$dialect:error", data: {code: 4100, message: Over capacity}}}
  - {who: hub, do: send, frame: close, code: 4100}
  - {who: hub, do: accept, within: $retry, rule: eventflit.client.reconnects}
  - {who: hub, do: send, fragments: 3, chop: 7B,
     data: {event: "$dialect:connection_established", data: '{"socket_id":"1.3","activity_timeout":2}'}}
  - {who: hub, do: expect, match: {event: "$dialect:subscribe", data: {channel: $channel}},
     rule: websocket.message.reassembly}
  - {who: hub, do: send, data: {event: "$(dialect)_internal:subscription_succeeded", channel: $channel, data: "{}"}}
  # A server must not mask.
  - {who: hub, do: send, frame: pong, masked: true}
  - {who: hub, do: expect, frame: end, within: 3s, rule: websocket.error.closes, otherwise: continue}
  - {who: hub, do: hang_up, abruptly: true}
  - {who: hub, do: accept, within: $retry, rule: eventflit.client.reconnects}
  # Stay away.
  - {who: hub, do: send, data: {event: "$dialect:error", data: {code: 4001, message: Unknown application key}}}
  - {who: hub, do: send, frame: close, code: 4001}
  - {who: hub, do: accept, absent: true, within: $retry, rule: eventflit.client.obeys-close-codes}

expect:
  - {violates: websocket.frame.masking, who: hub}
