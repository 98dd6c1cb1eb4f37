name: A call gets its parts, its end or its exception
include: [../Parts/ann.yaml, ../Parts/api.yaml]
duration: 2m

timeline:
  - {who: probe, do: send, socket: api, message: {type: register, sid: "1", fenceid: calc}}
  - {who: probe, do: expect, socket: api, message: {type: register, sid: "1", subject: success},
     rule: databridges.request.answered}
  - {who: probe, do: send, socket: ann, message: {type: rpc_connect, sid: "1", fenceid: calc}}
  - {who: probe, do: expect, socket: ann, message: {type: rpc_connect, sid: "1", subject: success},
     rule: databridges.request.answered}
  - {who: probe, do: send, socket: ann,
     message: {type: rpc_call, sid: "5", fenceid: calc, subject: add, payload: "5"}}
  - {who: probe, do: expect, socket: api, message: {type: rpc_call, sid: "1", subject: add, payload: "5"},
     keep: {id: rsub}, rule: databridges.call.routed}
  - {who: probe, do: send, socket: api,
     message: {type: rpc_response, sid: "1", subject: <id>, payload: one, rspend: false}}
  - {who: probe, do: send, socket: api,
     message: {type: rpc_response, sid: "1", subject: <id>, rsub: "", payload: two, rspend: true}}
  - {who: probe, do: expect, socket: ann, message: {sid: "5", payload: one, rspend: false},
     rule: databridges.call.routed}
  - {who: probe, do: expect, socket: ann, message: {sid: "5", payload: two, rspend: true},
     rule: databridges.call.routed}
  - {who: probe, do: send, socket: ann,
     message: {type: rpc_call, sid: "6", fenceid: calc, subject: add, payload: "6"}}
  - {who: probe, do: expect, socket: api, message: {type: rpc_call, sid: "1", subject: add, payload: "6"},
     keep: {id: rsub}, rule: databridges.call.routed}
  - {who: probe, do: send, socket: api,
     message: {type: rpc_response, sid: "1", subject: <id>, rsub: EXP, payload: {c: X}, rspend: true}}
  - {who: probe, do: expect, socket: ann, message: {sid: "6", rsub: EXP, payload: {c: X}},
     rule: databridges.call.routed}
  - {who: probe, do: send, socket: api, message: {type: unregister, sid: "1", fenceid: calc}}
  - {who: probe, do: expect, socket: api, message: {type: unregister, sid: "1", subject: success},
     rule: databridges.request.answered}
  - {who: probe, do: send, socket: ann, message: {type: rpc_call, sid: "7", fenceid: calc, subject: add}}
  - {who: probe, do: expect, socket: ann, message: {sid: "7", rspend: true}, rule: databridges.call.routed}
