name: A callee hears of a tracked response that came too late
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
  - {who: probe, do: send, socket: ann, message: {type: rpc_timeout, subject: "5"}}
  - {who: probe, do: wait, time: 500ms}
  - {who: probe, do: send, socket: api,
     message: {type: rpc_response, sid: "1", subject: <id>, rspend: true, rtrack: true}}
  - {who: probe, do: expect, socket: api, message: {type: rpc_tracker, subject: <id>}, rule: databridges.call.tracker}
