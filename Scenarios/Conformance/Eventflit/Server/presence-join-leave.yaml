name: Members see each other come and go
include: [../Parts/two-sockets.yaml]
duration: 60s

timeline:
  - {who: probe, do: send, sign: valid,
     data: {event: "<dialect>:subscribe", data: {channel: presence-squall-a, channel_data: '{"user_id":"alice"}'}}}
  - {who: probe, do: expect, match: {event: "<dialect>_internal:subscription_succeeded", channel: presence-squall-a},
     rule: eventflit.subscribe.answered}
  - {who: probe, do: send, socket: other, sign: valid,
     data: {event: "<dialect>:subscribe", data: {channel: presence-squall-a, channel_data: '{"user_id":"bob"}'}}}
  - {who: probe, do: expect, socket: other,
     match: {event: "<dialect>_internal:subscription_succeeded", channel: presence-squall-a},
     rule: eventflit.subscribe.answered}
  - {who: probe, do: expect, match: {event: "<dialect>_internal:member_added", data: {user_id: bob}},
     rule: eventflit.presence.announced}
  - {who: probe, do: hang_up, socket: other}
  - {who: probe, do: expect, match: {event: "<dialect>_internal:member_removed", data: {user_id: bob}},
     rule: eventflit.presence.announced}
