name: A retired protocol version is refused
include: [../Parts/probe.yaml]
duration: 60s

timeline:
  - {who: probe, do: open, path: "/app/$key?protocol=1"}
  - {who: probe, do: expect, frame: end, rule: eventflit.connect.version}
