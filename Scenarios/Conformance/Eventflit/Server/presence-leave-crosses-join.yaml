name: A leave that crosses a join leaves no ghost, and loses no member
include: [../Parts/five-sockets.yaml]
duration: 2m
# A list may be right for a moment on its way to being wrong, so each is looked at only after the time in settle.
# It must be right within the time in patience after that.
params: {room: presence-squall-crossing, settle: 300ms, patience: 5s}

timeline:
  - {who: probe, do: send, socket: main, sign: valid,
     data: {event: "<dialect>:subscribe", data: {channel: $room, channel_data: '{"user_id":"alice"}'}}}
  - {who: probe, do: expect, socket: main, match: {event: "<dialect>_internal:subscription_succeeded", channel: $room},
     rule: eventflit.subscribe.answered}
  - {who: probe, do: send, socket: other, sign: valid,
     data: {event: "<dialect>:subscribe", data: {channel: $room, channel_data: '{"user_id":"bob"}'}}}
  - {who: probe, do: expect, socket: other, match: {event: "<dialect>_internal:subscription_succeeded", channel: $room},
     rule: eventflit.subscribe.answered}
  # Carol may never hear of bob. If her roster has him, she must be told that he has left.
  - {who: probe, do: send, socket: third, sign: valid,
     data: {event: "<dialect>:subscribe", data: {channel: $room, channel_data: '{"user_id":"carol"}'}}}
  - {who: probe, do: hang_up, socket: other}
  - {who: probe, do: expect, socket: third, match: {event: "<dialect>_internal:subscription_succeeded", channel: $room},
     rule: eventflit.subscribe.answered}
  - {who: probe, do: wait, time: $settle}
  - {who: probe, do: expect_members, socket: main, channel: $room, members: [alice, carol],
     within: $patience, rule: eventflit.presence.announced}
  - {who: probe, do: expect_members, socket: third, channel: $room, members: [alice, carol],
     within: $patience, rule: eventflit.presence.announced}
  # Carol reloads her page. She may be announced as leaving and then as coming, or not at all.
  - {who: probe, do: hang_up, socket: third}
  - {who: probe, do: send, socket: fourth, sign: valid,
     data: {event: "<dialect>:subscribe", data: {channel: $room, channel_data: '{"user_id":"carol"}'}}}
  - {who: probe, do: expect, socket: fourth, match: {event: "<dialect>_internal:subscription_succeeded", channel: $room},
     rule: eventflit.subscribe.answered}
  - {who: probe, do: wait, time: $settle}
  - {who: probe, do: expect_members, socket: main, channel: $room, members: [alice, carol],
     within: $patience, rule: eventflit.presence.announced}
  - {who: probe, do: expect_members, socket: fourth, channel: $room, members: [alice, carol],
     within: $patience, rule: eventflit.presence.announced}
  # Dave hangs up before his subscription is answered.
  - {who: probe, do: send, socket: fifth, sign: valid,
     data: {event: "<dialect>:subscribe", data: {channel: $room, channel_data: '{"user_id":"dave"}'}}}
  - {who: probe, do: hang_up, socket: fifth}
  - {who: probe, do: wait, time: $settle}
  - {who: probe, do: expect_members, socket: main, channel: $room, members: [alice, carol],
     within: $patience, rule: eventflit.presence.announced}
  - {who: probe, do: expect_members, socket: fourth, channel: $room, members: [alice, carol],
     within: $patience, rule: eventflit.presence.announced}
