name: A reserved bit ends the connection
include: [../Parts/one-socket.yaml]
duration: 60s

timeline:
  - {who: probe, do: send, rsv: 2, data: {event: "<dialect>:ping", data: {}}}
  - {who: probe, do: expect, frame: end, rule: websocket.error.closes}

expect:
  - {violates: websocket.frame.reserved, who: probe}
