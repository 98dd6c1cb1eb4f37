name: A reserved opcode ends the connection
include: [../Parts/one-socket.yaml]
duration: 60s

timeline:
  - {who: probe, do: send, opcode: 3}
  - {who: probe, do: expect, frame: end, rule: websocket.error.closes}

expect:
  - {violates: websocket.frame.reserved, who: probe}
