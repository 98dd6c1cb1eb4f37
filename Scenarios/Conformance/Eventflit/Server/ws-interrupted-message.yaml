name: A message inside another ends the connection
include: [../Parts/one-socket.yaml]
duration: 60s

timeline:
  - {who: probe, do: send, data: head, fin: false}
  - {who: probe, do: send, data: {event: "<dialect>:ping", data: {}}}
  - {who: probe, do: expect, frame: end, rule: websocket.error.closes}

expect:
  - {violates: websocket.frame.fragments, who: probe}
