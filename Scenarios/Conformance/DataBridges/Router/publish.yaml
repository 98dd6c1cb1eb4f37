name: An event reaches each subscriber under its own handle, until it leaves
include: [../Parts/ann.yaml, ../Parts/bob.yaml]
duration: 2m

timeline:
  - {who: probe, do: send, socket: ann, message: {type: subscribe, sid: "007", fenceid: news}}
  - {who: probe, do: expect, socket: ann, message: {type: subscribe, sid: "007", subject: success},
     rule: databridges.request.answered}
  - {who: probe, do: send, socket: bob, message: {type: subscribe, sid: "2", fenceid: news}}
  - {who: probe, do: expect, socket: bob, message: {type: subscribe, sid: "2", subject: success},
     rule: databridges.request.answered}
  - {who: probe, do: send, socket: ann,
     message: {type: publish, fenceid: news, subject: note, payload: héllo ✓, oqueumonitorid: "7"}}
  - {who: probe, do: expect, socket: bob,
     message: {type: publish, sid: "2", subject: note, payload: héllo ✓, oqueumonitorid: "7"},
     rule: databridges.channel.delivered}
  - {who: probe, do: expect, socket: ann, message: {type: publish, sid: "007"}, rule: databridges.channel.delivered}
  - {who: probe, do: send, socket: bob, message: {type: leave, sid: "2", fenceid: news}}
  - {who: probe, do: expect, socket: bob, message: {type: leave, sid: "2", subject: success},
     rule: databridges.request.answered}
  - {who: probe, do: send, socket: ann, message: {type: publish, fenceid: news, subject: late}}
  - {who: probe, do: expect, socket: bob, message: {subject: late}, absent: true, within: 500ms,
     rule: databridges.channel.not-after-leave}
