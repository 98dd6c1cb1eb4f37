name: A client event reaches the others, and not its sender
include: [../Parts/two-sockets.yaml]
duration: 60s

timeline:
  - {who: probe, do: send, sign: valid,
     data: {event: "<dialect>:subscribe", data: {channel: presence-squall-c, channel_data: '{"user_id":"alice"}'}}}
  - {who: probe, do: expect, match: {event: "<dialect>_internal:subscription_succeeded", channel: presence-squall-c},
     rule: eventflit.subscribe.answered}
  - {who: probe, do: send, socket: other, sign: valid,
     data: {event: "<dialect>:subscribe", data: {channel: presence-squall-c, channel_data: '{"user_id":"bob"}'}}}
  - {who: probe, do: expect, socket: other,
     match: {event: "<dialect>_internal:subscription_succeeded", channel: presence-squall-c},
     rule: eventflit.subscribe.answered}
  - {who: probe, do: send, data: {event: client-wave, channel: presence-squall-c, data: {hand: left}}}
  - {who: probe, do: expect, socket: other, match: {event: client-wave, data: {hand: left}},
     rule: eventflit.event.delivered}
  - {who: probe, do: expect, absent: true, within: 500ms, match: {event: client-wave},
     rule: eventflit.client-event.no-echo}
