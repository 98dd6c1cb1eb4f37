name: Joins and leaves at the same instant add up to the right members
include: [../Parts/ann.yaml, ../Parts/bob.yaml, ../Parts/cat.yaml, ../Parts/dan.yaml]
duration: 2m
# A list may be right for a moment on its way to being wrong, so each is looked at only after the time in settle.
params: {room: "prs:crowd", settle: 300ms}

timeline:
  # A newcomer gets no roster, so only ann, who is there first, can know all the others.
  - {who: probe, do: send, socket: ann, sign: valid,
     message: {type: subscribe, sid: "1", fenceid: $room, payload: {sysid: ann}}}
  - {who: probe, do: expect, socket: ann, message: {type: subscribe, sid: "1", subject: success},
     rule: databridges.request.answered}
  # A member is a session, so two that give the same sysid are both announced.
  - {who: probe, do: send, socket: bob, sign: valid,
     message: {type: subscribe, sid: "1", fenceid: $room, payload: {sysid: twin}}}
  - {who: probe, do: send, socket: cat, sign: valid,
     message: {type: subscribe, sid: "1", fenceid: $room, payload: {sysid: twin}}}
  - {who: probe, do: expect, socket: bob, message: {type: subscribe, sid: "1", subject: success},
     rule: databridges.request.answered}
  - {who: probe, do: expect, socket: cat, message: {type: subscribe, sid: "1", subject: success},
     rule: databridges.request.answered}
  - {who: probe, do: wait, time: $settle}
  - {who: probe, do: expect_members, socket: ann, channel: $room, members: [<bob>, <cat>],
     rule: databridges.presence.announced}
  # A leave crosses a join.
  - {who: probe, do: send, socket: bob, message: {type: leave, sid: "1", fenceid: $room}}
  - {who: probe, do: send, socket: dan, sign: valid,
     message: {type: subscribe, sid: "1", fenceid: $room, payload: {sysid: dan}}}
  - {who: probe, do: expect, socket: bob, message: {type: leave, sid: "1", subject: success},
     rule: databridges.request.answered}
  - {who: probe, do: expect, socket: dan, message: {type: subscribe, sid: "1", subject: success},
     rule: databridges.request.answered}
  - {who: probe, do: wait, time: $settle}
  - {who: probe, do: expect_members, socket: ann, channel: $room, members: [<cat>, <dan>],
     rule: databridges.presence.paired}
  # Two leave at once, and one hangs up before its request is answered.
  - {who: probe, do: send, socket: cat, message: {type: leave, sid: "1", fenceid: $room}}
  - {who: probe, do: hang_up, socket: dan}
  - {who: probe, do: send, socket: bob, sign: valid,
     message: {type: subscribe, sid: "2", fenceid: $room, payload: {sysid: twin}}}
  - {who: probe, do: hang_up, socket: bob}
  - {who: probe, do: wait, time: $settle}
  - {who: probe, do: expect_members, socket: ann, channel: $room, rule: databridges.presence.paired}
