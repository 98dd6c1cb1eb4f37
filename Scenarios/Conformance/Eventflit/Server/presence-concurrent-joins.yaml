name: Users who join or leave at the same instant end with the same member list
include: [../Parts/five-sockets.yaml]
duration: 2m
# A list may be right for a moment on its way to being wrong, so each is looked at only after the time in settle.
# It must be right within the time in patience after that.
params: {room: presence-squall-joins, settle: 300ms, patience: 5s}

timeline:
  # Each learns of each other from its roster or from an announcement, in whichever order the server takes them.
  - {who: probe, do: send, socket: main, sign: valid,
     data: {event: "<dialect>:subscribe", data: {channel: $room, channel_data: '{"user_id":"alice"}'}}}
  - {who: probe, do: send, socket: other, sign: valid,
     data: {event: "<dialect>:subscribe", data: {channel: $room, channel_data: '{"user_id":"bob"}'}}}
  - {who: probe, do: send, socket: third, sign: valid,
     data: {event: "<dialect>:subscribe", data: {channel: $room, channel_data: '{"user_id":"carol"}'}}}
  - {who: probe, do: send, socket: fourth, sign: valid,
     data: {event: "<dialect>:subscribe", data: {channel: $room, channel_data: '{"user_id":"dave"}'}}}
  - {who: probe, do: send, socket: fifth, sign: valid,
     data: {event: "<dialect>:subscribe", data: {channel: $room, channel_data: '{"user_id":"erin"}'}}}
  - {who: probe, do: expect, socket: main, match: {event: "<dialect>_internal:subscription_succeeded", channel: $room},
     rule: eventflit.subscribe.answered}
  - {who: probe, do: expect, socket: other, match: {event: "<dialect>_internal:subscription_succeeded", channel: $room},
     rule: eventflit.subscribe.answered}
  - {who: probe, do: expect, socket: third, match: {event: "<dialect>_internal:subscription_succeeded", channel: $room},
     rule: eventflit.subscribe.answered}
  - {who: probe, do: expect, socket: fourth, match: {event: "<dialect>_internal:subscription_succeeded", channel: $room},
     rule: eventflit.subscribe.answered}
  - {who: probe, do: expect, socket: fifth, match: {event: "<dialect>_internal:subscription_succeeded", channel: $room},
     rule: eventflit.subscribe.answered}
  - {who: probe, do: wait, time: $settle}
  - {who: probe, do: expect_members, socket: main, channel: $room, members: [alice, bob, carol, dave, erin],
     within: $patience, rule: eventflit.presence.announced}
  - {who: probe, do: expect_members, socket: other, channel: $room, members: [alice, bob, carol, dave, erin],
     within: $patience, rule: eventflit.presence.announced}
  - {who: probe, do: expect_members, socket: third, channel: $room, members: [alice, bob, carol, dave, erin],
     within: $patience, rule: eventflit.presence.announced}
  - {who: probe, do: expect_members, socket: fourth, channel: $room, members: [alice, bob, carol, dave, erin],
     within: $patience, rule: eventflit.presence.announced}
  - {who: probe, do: expect_members, socket: fifth, channel: $room, members: [alice, bob, carol, dave, erin],
     within: $patience, rule: eventflit.presence.announced}
  # Three leave at the same instant, each in another way.
  - {who: probe, do: send, socket: third, data: {event: "<dialect>:unsubscribe", data: {channel: $room}}}
  - {who: probe, do: hang_up, socket: fourth}
  - {who: probe, do: hang_up, socket: fifth, abruptly: true}
  - {who: probe, do: wait, time: $settle}
  - {who: probe, do: expect_members, socket: main, channel: $room, members: [alice, bob],
     within: $patience, rule: eventflit.presence.announced}
  - {who: probe, do: expect_members, socket: other, channel: $room, members: [alice, bob],
     within: $patience, rule: eventflit.presence.announced}
