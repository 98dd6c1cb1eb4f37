name: Each socket is greeted with an id of its own
include: [../Parts/two-sockets.yaml]
duration: 60s

timeline:
  - {who: probe, do: send, data: {event: "<dialect>:ping", data: {}}}
  - {who: probe, do: expect, match: {event: "<dialect>:pong"}, rule: eventflit.ping.answered}
