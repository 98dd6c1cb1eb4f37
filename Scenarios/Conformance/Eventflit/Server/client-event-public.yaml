name: A client event on a public channel goes nowhere
include: [../Parts/two-sockets.yaml]
duration: 60s

timeline:
  - {who: probe, do: send, data: {event: "<dialect>:subscribe", data: {channel: squall-open}}}
  - {who: probe, do: expect, match: {event: "<dialect>_internal:subscription_succeeded", channel: squall-open},
     rule: eventflit.subscribe.answered}
  - {who: probe, do: send, socket: other, data: {event: "<dialect>:subscribe", data: {channel: squall-open}}}
  - {who: probe, do: expect, socket: other,
     match: {event: "<dialect>_internal:subscription_succeeded", channel: squall-open},
     rule: eventflit.subscribe.answered}
  - {who: probe, do: send, data: {event: client-shout, channel: squall-open, data: {}}}
  - {who: probe, do: expect, socket: other, absent: true, within: 500ms, match: {event: client-shout},
     rule: eventflit.client-event.allowed}

expect:
  - {violates: eventflit.client.events-wait, who: probe}
