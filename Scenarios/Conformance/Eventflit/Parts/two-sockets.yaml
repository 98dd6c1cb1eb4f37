# Opens the sockets "main" and "other".
include: [one-socket.yaml]

timeline:
  - {who: probe, do: open, socket: other, path: $door}
  - {who: probe, do: expect, socket: other, rule: eventflit.connect.greeting}
