name: Each member is announced as it comes, leaves and is cut off
include: [../Parts/ann.yaml, ../Parts/bob.yaml]
duration: 2m

timeline:
  - {who: probe, do: send, socket: ann, sign: valid, message: {type: subscribe, sid: "1", fenceid: "prs:room"}}
  - {who: probe, do: expect, socket: ann, message: {type: subscribe, sid: "1", subject: success},
     rule: databridges.request.answered}
  - {who: probe, do: send, socket: bob, sign: valid,
     message: {type: subscribe, sid: "1", fenceid: "prs:room", payload: {sysid: bob}}}
  - {who: probe, do: expect, socket: bob, message: {type: subscribe, sid: "1", subject: success},
     rule: databridges.request.answered}
  - {who: probe, do: expect, socket: ann, message: {type: joined, sourceip: {sysid: bob}},
     rule: databridges.presence.announced}
  - {who: probe, do: send, socket: bob, message: {type: publish, fenceid: "prs:room", subject: wave}}
  - {who: probe, do: expect, socket: ann, message: {subject: wave, sourceid: bob, sourceip: <bob>},
     rule: databridges.channel.delivered}
  - {who: probe, do: send, socket: bob, message: {type: leave, sid: "1", fenceid: "prs:room"}}
  - {who: probe, do: expect, socket: bob, message: {type: leave, sid: "1", subject: success},
     rule: databridges.request.answered}
  - {who: probe, do: expect, socket: ann, message: {type: left}, rule: databridges.presence.paired}
  - {who: probe, do: send, socket: bob, sign: valid, message: {type: connect, sid: "2", fenceid: "prs:room"}}
  - {who: probe, do: expect, socket: bob, message: {type: connect, sid: "2", subject: success},
     rule: databridges.request.answered}
  - {who: probe, do: expect, socket: ann, message: {type: joined}, rule: databridges.presence.announced}
  - {who: probe, do: hang_up, socket: bob}
  - {who: probe, do: expect, socket: ann, message: {type: left}, rule: databridges.presence.paired}
