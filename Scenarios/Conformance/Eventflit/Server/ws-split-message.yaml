name: A message is understood in fragments, and a byte at a time
include: [../Parts/one-socket.yaml]
duration: 60s

timeline:
  - {who: probe, do: send, fragments: 3, data: {event: "<dialect>:ping", data: {}}}
  - {who: probe, do: expect, match: {event: "<dialect>:pong"}, rule: websocket.message.reassembly}
  - {who: probe, do: send, chop: 1B, data: {event: "<dialect>:ping", data: {}}}
  - {who: probe, do: expect, match: {event: "<dialect>:pong"}, rule: websocket.message.reassembly}
  # A control frame may come between fragments.
  - {who: probe, do: send, data: '{"event":"<dialect>:ping",', fin: false}
  - {who: probe, do: send, frame: pong}
  - {who: probe, do: send, frame: continuation, data: '"data":{}}'}
  - {who: probe, do: expect, match: {event: "<dialect>:pong"}, rule: websocket.message.reassembly}
