name: Text that is not UTF-8 ends the connection
include: [../Parts/one-socket.yaml]
duration: 60s

timeline:
  - {who: probe, do: send, data: caf, hex: c3 28}
  - {who: probe, do: expect, frame: end, rule: websocket.error.closes}

expect:
  - {violates: websocket.text.utf8, who: probe}
