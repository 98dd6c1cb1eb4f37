name: A user whose sockets join and leave at the same instant comes once and goes once
include: [../Parts/five-sockets.yaml]
duration: 2m
# A list may be right for a moment on its way to being wrong, so each is looked at only after the time in settle.
# It must be right within the time in patience after that.
params: {room: presence-squall-sockets, settle: 300ms, patience: 5s}

timeline:
  - {who: probe, do: send, socket: main, sign: valid,
     data: {event: "<dialect>:subscribe", data: {channel: $room, channel_data: '{"user_id":"alice"}'}}}
  - {who: probe, do: expect, socket: main, match: {event: "<dialect>_internal:subscription_succeeded", channel: $room},
     rule: eventflit.subscribe.answered}
  # A second announcement of bob would break one-join-per-user.
  - {who: probe, do: send, socket: other, sign: valid,
     data: {event: "<dialect>:subscribe", data: {channel: $room, channel_data: '{"user_id":"bob"}'}}}
  - {who: probe, do: send, socket: third, sign: valid,
     data: {event: "<dialect>:subscribe", data: {channel: $room, channel_data: '{"user_id":"bob"}'}}}
  - {who: probe, do: send, socket: fourth, sign: valid,
     data: {event: "<dialect>:subscribe", data: {channel: $room, channel_data: '{"user_id":"bob"}'}}}
  - {who: probe, do: expect, socket: other, match: {event: "<dialect>_internal:subscription_succeeded", channel: $room},
     rule: eventflit.subscribe.answered}
  - {who: probe, do: expect, socket: third, match: {event: "<dialect>_internal:subscription_succeeded", channel: $room},
     rule: eventflit.subscribe.answered}
  - {who: probe, do: expect, socket: fourth, match: {event: "<dialect>_internal:subscription_succeeded", channel: $room},
     rule: eventflit.subscribe.answered}
  - {who: probe, do: wait, time: $settle}
  - {who: probe, do: expect_members, socket: main, channel: $room, members: [alice, bob],
     within: $patience, rule: eventflit.presence.announced}
  - {who: probe, do: expect_members, socket: other, channel: $room, members: [alice, bob],
     within: $patience, rule: eventflit.presence.announced}
  - {who: probe, do: expect_members, socket: third, channel: $room, members: [alice, bob],
     within: $patience, rule: eventflit.presence.announced}
  - {who: probe, do: expect_members, socket: fourth, channel: $room, members: [alice, bob],
     within: $patience, rule: eventflit.presence.announced}
  # Whichever socket the server takes last must announce the leave.
  - {who: probe, do: send, socket: other, data: {event: "<dialect>:unsubscribe", data: {channel: $room}}}
  - {who: probe, do: hang_up, socket: third}
  - {who: probe, do: hang_up, socket: fourth}
  - {who: probe, do: wait, time: $settle}
  - {who: probe, do: expect_members, socket: main, channel: $room, members: [alice],
     within: $patience, rule: eventflit.presence.announced}
  # Nobody who comes later finds bob still there.
  - {who: probe, do: send, socket: fifth, sign: valid,
     data: {event: "<dialect>:subscribe", data: {channel: $room, channel_data: '{"user_id":"carol"}'}}}
  - {who: probe, do: expect_members, socket: fifth, channel: $room, members: [alice, carol],
     within: $patience, rule: eventflit.presence.roster}
