# Opens the sockets "main", "other", "third", "fourth" and "fifth".
include: [two-sockets.yaml]

timeline:
  - {who: probe, do: open, socket: third, path: $door}
  - {who: probe, do: expect, socket: third, rule: eventflit.connect.greeting}
  - {who: probe, do: open, socket: fourth, path: $door}
  - {who: probe, do: expect, socket: fourth, rule: eventflit.connect.greeting}
  - {who: probe, do: open, socket: fifth, path: $door}
  - {who: probe, do: expect, socket: fifth, rule: eventflit.connect.greeting}
