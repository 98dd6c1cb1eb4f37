name: A close code that may not be sent ends the connection
include: [../Parts/one-socket.yaml]
duration: 60s

timeline:
  - {who: probe, do: send, frame: close, code: 1005}
  - {who: probe, do: expect, frame: end, rule: websocket.error.closes}

expect:
  - {violates: websocket.close.code, who: probe}
