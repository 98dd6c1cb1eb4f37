name: A continuation of nothing ends the connection
include: [../Parts/one-socket.yaml]
duration: 60s

timeline:
  - {who: probe, do: send, frame: continuation, data: tail}
  - {who: probe, do: expect, frame: end, rule: websocket.error.closes}

expect:
  - {violates: websocket.frame.fragments, who: probe}
