name: A user with two sockets joins once and leaves once
include: [../Parts/two-sockets.yaml]
duration: 60s

timeline:
  - {who: probe, do: send, sign: valid,
     data: {event: "<dialect>:subscribe", data: {channel: presence-squall-b, channel_data: '{"user_id":"alice"}'}}}
  - {who: probe, do: expect, match: {event: "<dialect>_internal:subscription_succeeded", channel: presence-squall-b},
     rule: eventflit.subscribe.answered}
  - {who: probe, do: send, socket: other, sign: valid,
     data: {event: "<dialect>:subscribe", data: {channel: presence-squall-b, channel_data: '{"user_id":"bob"}'}}}
  - {who: probe, do: expect, socket: other,
     match: {event: "<dialect>_internal:subscription_succeeded", channel: presence-squall-b},
     rule: eventflit.subscribe.answered}
  - {who: probe, do: open, socket: tab, path: $door}
  - {who: probe, do: expect, socket: tab, rule: eventflit.connect.greeting}
  - {who: probe, do: send, socket: tab, sign: valid,
     data: {event: "<dialect>:subscribe", data: {channel: presence-squall-b, channel_data: '{"user_id":"bob"}'}}}
  - {who: probe, do: expect, socket: tab,
     match: {event: "<dialect>_internal:subscription_succeeded", channel: presence-squall-b},
     rule: eventflit.subscribe.answered}
  - {who: probe, do: request, socket: api, path: "/apps/$app_id/channels/presence-squall-b?info=user_count",
     sign: valid}
  - {who: probe, do: expect, socket: api, frame: response, code: 200, match: {user_count: 2}, otherwise: continue,
     rule: eventflit.api.queries}
  - {who: probe, do: hang_up, socket: other}
  - {who: probe, do: expect, absent: true, within: 1s, match: {event: "<dialect>_internal:member_removed"},
     rule: eventflit.presence.leave-with-last-socket}
  - {who: probe, do: hang_up, socket: tab}
  - {who: probe, do: expect, match: {event: "<dialect>_internal:member_removed", data: {user_id: bob}},
     rule: eventflit.presence.announced}
