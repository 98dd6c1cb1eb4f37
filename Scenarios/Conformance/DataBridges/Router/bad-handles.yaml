name: Handles that were never issued touch nobody's channel or call
include: [../Parts/ann.yaml, ../Parts/bob.yaml, ../Parts/api.yaml]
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
  - {who: probe, do: send, socket: bob, message: {type: leave, sid: "1", fenceid: news}}
  - {who: probe, do: expect, socket: bob, message: {type: leave, sid: "1"}, rule: databridges.request.answered}
  - {who: probe, do: send, socket: bob,
     message: {type: rpc_response, sid: "1", subject: <id>, payload: forged, rspend: true}}
  - {who: probe, do: send, socket: bob, message: {type: rpc_timeout, subject: "5"}}
  - {who: probe, do: expect, socket: ann, message: {payload: forged}, absent: true, within: 500ms,
     rule: databridges.call.routed}
  - {who: probe, do: send, socket: api,
     message: {type: rpc_response, sid: "1", subject: <id>, payload: genuine, rspend: true}}
  - {who: probe, do: expect, socket: ann, message: {sid: "5", payload: genuine}, rule: databridges.call.routed}

expect:
  - {violates: databridges.envelope.handle, who: probe}
