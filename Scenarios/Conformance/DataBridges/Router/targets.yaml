name: A backend leaves one session out, or sends to one alone
include: [../Parts/ann.yaml, ../Parts/bob.yaml, ../Parts/api.yaml]
duration: 2m

timeline:
  - {who: probe, do: send, socket: ann, message: {type: subscribe, sid: "1", fenceid: news}}
  - {who: probe, do: expect, socket: ann, message: {type: subscribe, sid: "1", subject: success},
     rule: databridges.request.answered}
  - {who: probe, do: send, socket: bob, message: {type: subscribe, sid: "1", fenceid: news}}
  - {who: probe, do: expect, socket: bob, message: {type: subscribe, sid: "1", subject: success},
     rule: databridges.request.answered}
  - {who: probe, do: send, socket: api, message: {type: server_publish, fenceid: news, subject: not-bob, sid: <bob>}}
  - {who: probe, do: send, socket: api, message: {type: sendmsg, fenceid: news, subject: only-bob, sid: <bob>}}
  - {who: probe, do: expect, socket: ann, message: {subject: not-bob}, rule: databridges.channel.delivered}
  - {who: probe, do: expect, socket: bob, message: {subject: only-bob}, rule: databridges.channel.delivered}
  - {who: probe, do: expect, socket: bob, message: {subject: not-bob}, absent: true, within: 500ms,
     rule: databridges.channel.targets}
  - {who: probe, do: expect, socket: ann, message: {subject: only-bob}, absent: true, within: 500ms,
     rule: databridges.channel.targets}
