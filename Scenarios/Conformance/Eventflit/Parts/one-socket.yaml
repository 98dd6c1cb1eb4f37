# Opens the socket "main", and keeps its id as <main_id>.
include: [probe.yaml]

timeline:
  - {who: probe, do: open, path: $door}
  - {who: probe, do: expect, keep: {main_id: data.socket_id}, rule: eventflit.connect.greeting}
