name: A malformed channel name is refused
include: [../Parts/one-socket.yaml]
duration: 60s

timeline:
  - {who: probe, do: send, data: {event: "<dialect>:subscribe", data: {channel: no spaces!}}}
  - {who: probe, do: expect, rule: eventflit.subscribe.answered}
