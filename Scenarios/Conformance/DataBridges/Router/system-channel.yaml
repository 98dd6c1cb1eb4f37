name: A system channel gives a client's doings to backends alone
include: [../Parts/ann.yaml, ../Parts/bob.yaml, ../Parts/api.yaml]
duration: 2m

timeline:
  - {who: probe, do: send, socket: api, message: {type: server_subscribe, sid: "1", fenceid: "sys:*"}}
  - {who: probe, do: expect, socket: api, message: {type: server_subscribe, sid: "1", subject: success},
     rule: databridges.request.answered}
  - {who: probe, do: send, socket: ann, sign: valid, message: {type: subscribe, sid: "1", fenceid: "sys:fleet"}}
  - {who: probe, do: expect, socket: ann, message: {type: subscribe, sid: "1", subject: success},
     rule: databridges.request.answered}
  - {who: probe, do: send, socket: bob, sign: valid, message: {type: subscribe, sid: "1", fenceid: "sys:fleet"}}
  - {who: probe, do: expect, socket: bob, message: {type: subscribe, sid: "1", subject: success},
     rule: databridges.request.answered}
  - {who: probe, do: expect, socket: api, message: {type: joined, sid: "1", fenceid: "sys:fleet"},
     rule: databridges.presence.announced}
  - {who: probe, do: send, socket: bob, message: {type: publish, fenceid: "sys:fleet", subject: status}}
  - {who: probe, do: expect, socket: api, message: {subject: status, fenceid: "sys:fleet"},
     rule: databridges.channel.delivered}
  - {who: probe, do: expect, socket: ann, message: {subject: status}, absent: true, within: 500ms,
     rule: databridges.channel.system}
  - {who: probe, do: expect, socket: ann, message: {type: joined}, absent: true, within: 500ms,
     rule: databridges.channel.system}
  - {who: probe, do: send, socket: api,
     message: {type: server_publish, fenceid: "sys:fleet", subject: order, sourceid: hq}}
  - {who: probe, do: expect, socket: ann, message: {subject: order, sourceid: hq},
     rule: databridges.channel.delivered}
