name: An unmasked frame ends the connection
include: [../Parts/one-socket.yaml]
duration: 60s

timeline:
  - {who: probe, do: send, masked: false, data: {event: "<dialect>:ping", data: {}}}
  - {who: probe, do: expect, frame: end, rule: websocket.error.closes}

expect:
  - {violates: websocket.frame.masking, who: probe}
