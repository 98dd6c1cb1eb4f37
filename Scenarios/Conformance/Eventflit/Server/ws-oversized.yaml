name: A frame of 4 GiB is refused by its header
include: [../Parts/one-socket.yaml]
duration: 60s

timeline:
  - {who: probe, do: send, frame: raw, hex: 81 ff 0000000100000000 00000000}
  - {who: probe, do: expect, frame: end, rule: websocket.message.size-limit}
