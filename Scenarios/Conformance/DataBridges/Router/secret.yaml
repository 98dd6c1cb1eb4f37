name: A client cannot act as a backend
include: [../Parts/ann.yaml, ../Parts/bob.yaml]
duration: 2m

timeline:
  - {who: probe, do: send, socket: ann, message: {type: register, sid: "1", fenceid: calc}}
  - {who: probe, do: expect, socket: ann, message: {type: register, sid: "1"}, rule: databridges.request.answered}
  - {who: probe, do: send, socket: ann, message: {type: server_subscribe, sid: "2", fenceid: "sys:*"}}
  - {who: probe, do: expect, socket: ann, message: {type: server_subscribe, sid: "2"},
     rule: databridges.request.answered}
  - {who: probe, do: send, socket: bob, message: {type: subscribe, sid: "1", fenceid: news}}
  - {who: probe, do: expect, socket: bob, message: {type: subscribe, sid: "1", subject: success},
     rule: databridges.request.answered}
  - {who: probe, do: send, socket: ann, message: {type: server_publish, fenceid: news, subject: forged}}
  - {who: probe, do: send, socket: ann, message: {type: cf_call, sid: "3", fenceid: <bob>, subject: forged}}
  - {who: probe, do: expect, socket: bob, message: {subject: forged}, absent: true, within: 500ms,
     rule: databridges.request.secret}
