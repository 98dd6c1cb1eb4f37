name: A client keeps its channel through all that a server may do
description: >
  Grades the one real client that connects to `squall serve`. Its application must use the key app-key, stay
  subscribed to the channel "conformance", and leave reconnecting to the SDK. To be graded on signatures and rosters
  too, it also stays in "presence-conformance", signed with app-secret. Each time that subscription succeeds, it
  triggers client-members there, with the number of members that the SDK shows, as in {"count": 2}.
protocol: eventflit
duration: 9m
tags: [conformance]
params:
  dialect: eventflit
  channel: conformance
  presence: presence-conformance
  path: "*/app/app-key"
  # How long the client may take to come at first, and to come back.
  start: 2m
  retry: 15s
  # The silence in which it should ping. The greeting asks for a ping after 2 s, and rules allow 5 s more.
  idle: 8s
  # How long it may take to give up a dead socket. Heeding the greeting is only a should, so this allows for a client
  # that pings after the usual 120 s, and then waits 30 s for a pong.
  dead: 160s
  # For the simulated client, which plays the part when no real one can.
  defect: none

nodes:
  hub: {role: peer}
  app: {role: client, real: true, count: 1, defects: [$defect],
        options: {servers: hub, auth_method: inline, user_id: app, pong_timeout: 3s}}

timeline:
  - {who: app, do: connect}
  - {who: app, do: subscribe, channel: $channel}
  - {who: app, do: subscribe, channel: $presence}
  - {when: {who: hub, event: done}, after: 50ms, do: stop}

  # The presence channel, for an application that joins it. Only a valid signature gets in.
  - {who: hub, do: whenever, match: {event: "$dialect:subscribe", data: {channel: $presence}},
     reply: {event: "$dialect:error", data: {code: null, message: Invalid signature}}}
  - {who: hub, do: whenever, signed: true, match: {event: "$dialect:subscribe", data: {channel: $presence}},
     keep: {user: data.channel_data.user_id},
     reply: {event: "$(dialect)_internal:subscription_succeeded", channel: $presence,
             data: '{"presence":{"ids":["<user>","first-guest"],"hash":{"<user>":{},"first-guest":{}},"count":2}}'}}
  - {who: hub, do: whenever, match: {event: client-members, channel: $presence}, must: {data: {count: 2}},
     rule: eventflit.client.roster-replaced}

  - {who: hub, do: accept, path: $path, within: $start}
  - {who: hub, do: send,
     data: {event: "$dialect:connection_established", data: '{"socket_id":"1.1","activity_timeout":2}'}}
  - {who: hub, do: expect, match: {event: "$dialect:subscribe", data: {channel: $channel}},
     rule: eventflit.client.subscribes}
  - {who: hub, do: send, data: {event: "$(dialect)_internal:subscription_succeeded", channel: $channel, data: "{}"}}
  # Both kinds of ping, and then silence for longer than the greeting allows.
  - {who: hub, do: send, frame: ping, data: marco}
  - {who: hub, do: expect, frame: pong, match: marco, rule: websocket.ping.answered, otherwise: continue}
  - {who: hub, do: send, data: {event: "$dialect:ping", data: "{}"}}
  - {who: hub, do: wait, time: $idle}
  # Come back at once, and subscribe again. Another guest has taken the first one's place meanwhile.
  - {who: hub, do: send, data: {event: "$dialect:error", data: {code: 4200, message: Reconnect}}}
  - {who: hub, do: send, frame: close, code: 4200}
  - {who: hub, do: whenever, signed: true, match: {event: "$dialect:subscribe", data: {channel: $presence}},
     keep: {user: data.channel_data.user_id},
     reply: {event: "$(dialect)_internal:subscription_succeeded", channel: $presence,
             data: '{"presence":{"ids":["<user>","second-guest"],"hash":{"<user>":{},"second-guest":{}},"count":2}}'}}
  - {who: hub, do: accept, path: $path, within: $retry, rule: eventflit.client.reconnects}
  - {who: hub, do: send,
     data: {event: "$dialect:connection_established", data: '{"socket_id":"1.2","activity_timeout":2}'}}
  - {who: hub, do: expect, match: {event: "$dialect:subscribe", data: {channel: $channel}},
     rule: eventflit.client.resubscribes}
  - {who: hub, do: send, data: {event: "$(dialect)_internal:subscription_succeeded", channel: $channel, data: "{}"}}
  - {who: hub, do: wait, time: 1s}
  # Come back after a second or more, to a greeting in pieces.
  - {who: hub, do: send, data: {event: "$dialect:error", data: {code: 4100, message: Over capacity}}}
  - {who: hub, do: send, frame: close, code: 4100}
  - {who: hub, do: accept, path: $path, within: $retry, rule: eventflit.client.reconnects}
  - {who: hub, do: send, fragments: 3, chop: 7B,
     data: {event: "$dialect:connection_established", data: '{"socket_id":"1.3","activity_timeout":2}'}}
  - {who: hub, do: expect, match: {event: "$dialect:subscribe", data: {channel: $channel}},
     rule: websocket.message.reassembly}
  - {who: hub, do: send, data: {event: "$(dialect)_internal:subscription_succeeded", channel: $channel, data: "{}"}}
  # A server must not mask.
  - {who: hub, do: send, frame: pong, masked: true}
  - {who: hub, do: expect, frame: end, within: 3s, rule: websocket.error.closes, otherwise: continue}
  - {who: hub, do: hang_up, abruptly: true}
  - {who: hub, do: accept, path: $path, within: $retry, rule: eventflit.client.reconnects}
  - {who: hub, do: send,
     data: {event: "$dialect:connection_established", data: '{"socket_id":"1.4","activity_timeout":2}'}}
  - {who: hub, do: expect, match: {event: "$dialect:subscribe", data: {channel: $channel}},
     rule: eventflit.client.resubscribes}
  - {who: hub, do: send, data: {event: "$(dialect)_internal:subscription_succeeded", channel: $channel, data: "{}"}}
  # A server or a proxy that shuts down closes with 1001 or 1000. Neither means that the client is to stay away.
  - {who: hub, do: send, frame: close, code: 1001}
  - {who: hub, do: accept, path: $path, within: $retry, rule: eventflit.client.reconnects}
  - {who: hub, do: send,
     data: {event: "$dialect:connection_established", data: '{"socket_id":"1.5","activity_timeout":2}'}}
  - {who: hub, do: expect, match: {event: "$dialect:subscribe", data: {channel: $channel}},
     rule: eventflit.client.resubscribes}
  - {who: hub, do: send, data: {event: "$(dialect)_internal:subscription_succeeded", channel: $channel, data: "{}"}}
  - {who: hub, do: send, frame: close, code: 1000}
  - {who: hub, do: accept, path: $path, within: $retry, rule: eventflit.client.reconnects}
  - {who: hub, do: send,
     data: {event: "$dialect:connection_established", data: '{"socket_id":"1.6","activity_timeout":2}'}}
  - {who: hub, do: expect, match: {event: "$dialect:subscribe", data: {channel: $channel}},
     rule: eventflit.client.resubscribes}
  - {who: hub, do: send, data: {event: "$(dialect)_internal:subscription_succeeded", channel: $channel, data: "{}"}}
  # A socket that stays open, and on which no ping is answered.
  - {who: hub, do: fall_silent}
  - {who: hub, do: expect, frame: end, within: $dead, rule: eventflit.client.notices-dead-socket, otherwise: continue}
  - {who: hub, do: hang_up, abruptly: true}
  - {who: hub, do: accept, path: $path, within: $retry, rule: eventflit.client.reconnects}
  # Stay away.
  - {who: hub, do: send, data: {event: "$dialect:error", data: {code: 4001, message: Unknown application key}}}
  - {who: hub, do: send, frame: close, code: 4001}
  - {who: hub, do: accept, path: $path, absent: true, within: $retry, rule: eventflit.client.obeys-close-codes}

expect:
  - {violates: websocket.frame.masking, who: hub}
