name: A close frame is answered
include: [../Parts/one-socket.yaml]
duration: 60s

timeline:
  - {who: probe, do: send, frame: close, code: 1000}
  - {who: probe, do: expect, frame: close, rule: websocket.close.answered}
