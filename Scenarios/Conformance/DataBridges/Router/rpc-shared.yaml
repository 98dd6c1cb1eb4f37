name: Two backends share one server
include: [../Parts/ann.yaml, ../Parts/api.yaml]
duration: 2m

timeline:
  - {who: probe, do: request, socket: login, path: /auth, data: "{}", sign: valid}
  - {who: probe, do: expect, socket: login, frame: response, code: 200, keep: {pass: sessionkey},
     rule: databridges.login.reply}
  - {who: probe, do: open, socket: other, path: $door&sessionkey=<pass>}
  - {who: probe, do: send, socket: other, data: $hello}
  - {who: probe, do: expect, socket: other, message: {subject: "connection:success"}, keep: {other: payload},
     rule: databridges.connect.greeting}
  - {who: probe, do: send, socket: api, message: {type: register, sid: "1", fenceid: calc}}
  - {who: probe, do: expect, socket: api, message: {type: register, sid: "1", subject: success},
     rule: databridges.request.answered}
  - {who: probe, do: send, socket: ann, message: {type: rpc_connect, sid: "1", fenceid: calc}}
  - {who: probe, do: expect, socket: ann, message: {type: rpc_connect, sid: "1", subject: success},
     rule: databridges.request.answered}
  - {who: probe, do: send, socket: other, message: {type: register, sid: "1", fenceid: calc}}
  - {who: probe, do: expect, socket: other, message: {type: register, sid: "1", subject: success},
     rule: databridges.request.answered}
  - {who: probe, do: send, socket: ann, message: {type: rpc_call, sid: "2", fenceid: calc, subject: add}}
  - {who: probe, do: send, socket: ann, message: {type: rpc_call, sid: "3", fenceid: calc, subject: add}}
  - {who: probe, do: send, socket: ann, message: {type: rpc_call, sid: "4", fenceid: calc, subject: add}}
  - {who: probe, do: send, socket: ann, message: {type: rpc_call, sid: "5", fenceid: calc, subject: add}}
  - {who: probe, do: send, socket: ann, message: {type: rpc_call, sid: "6", fenceid: calc, subject: add}}
  - {who: probe, do: send, socket: ann, message: {type: rpc_call, sid: "7", fenceid: calc, subject: add}}
  - {who: probe, do: expect, socket: api, message: {type: rpc_call}, rule: databridges.call.shared}
  - {who: probe, do: expect, socket: other, message: {type: rpc_call}, rule: databridges.call.shared}
