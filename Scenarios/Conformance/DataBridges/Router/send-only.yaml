name: A member that only connects can send, and receives nothing
include: [../Parts/ann.yaml, ../Parts/api.yaml]
duration: 2m

timeline:
  - {who: probe, do: send, socket: api, message: {type: server_subscribe, sid: "1", fenceid: inbox}}
  - {who: probe, do: expect, socket: api, message: {type: server_subscribe, sid: "1", subject: success},
     rule: databridges.request.answered}
  - {who: probe, do: send, socket: ann, message: {type: connect, sid: "1", fenceid: inbox}}
  - {who: probe, do: expect, socket: ann, message: {type: connect, sid: "1", subject: success},
     rule: databridges.request.answered}
  - {who: probe, do: send, socket: ann, message: {type: publish, fenceid: inbox, subject: drop}}
  - {who: probe, do: expect, socket: api, message: {type: publish, subject: drop},
     rule: databridges.channel.delivered}
  - {who: probe, do: expect, socket: ann, message: {type: publish}, absent: true, within: 500ms,
     rule: databridges.channel.send-only}
