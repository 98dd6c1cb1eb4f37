name: A flood of client events gets error 4301
include: [../Parts/one-socket.yaml]
duration: 60s

timeline:
  - {who: probe, do: send, sign: valid, data: {event: "<dialect>:subscribe", data: {channel: private-squall-flood}}}
  - {who: probe, do: expect, match: {event: "<dialect>_internal:subscription_succeeded", channel: private-squall-flood},
     rule: eventflit.subscribe.answered}
  - {who: probe, do: send, copies: 40, data: {event: client-flood, channel: private-squall-flood, data: {}}}
  - {who: probe, do: expect, match: {data: {code: 4301}}, rule: eventflit.client-event.rate-limit}
