name: Calls end when their callee resets its queue or goes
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
  - {who: probe, do: send, socket: api, message: {type: rpc_queue}}
  - {who: probe, do: expect, socket: ann, message: {sid: "5", rspend: true}, rule: databridges.call.orphans}
  - {who: probe, do: send, socket: ann,
     message: {type: rpc_call, sid: "6", fenceid: calc, subject: add, payload: "6"}}
  - {who: probe, do: expect, socket: api, message: {type: rpc_call, sid: "1", subject: add, payload: "6"},
     keep: {id: rsub}, rule: databridges.call.routed}
  - {who: probe, do: hang_up, socket: api}
  - {who: probe, do: expect, socket: ann, message: {sid: "6", rsub: RE_28710, rspend: true},
     rule: databridges.call.orphans}
