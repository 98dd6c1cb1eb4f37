name: A ping frame comes back with its payload
include: [../Parts/one-socket.yaml]
duration: 60s

timeline:
  - {who: probe, do: send, frame: ping, data: marco}
  - {who: probe, do: expect, frame: pong, match: marco, rule: websocket.ping.answered}
