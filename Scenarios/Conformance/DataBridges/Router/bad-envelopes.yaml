name: Wrong types, short envelopes and unknown types harm nobody else
include: [../Parts/ann.yaml, ../Parts/bob.yaml]
duration: 2m

timeline:
  - {who: probe, do: send, socket: ann, message: {type: subscribe, sid: 1, fenceid: news}}
  - {who: probe, do: send, socket: ann, message: {type: rpc_response, rspend: "true"}}
  - {who: probe, do: send, socket: ann, message: {type: system, t1: 1.5}}
  - {who: probe, do: send, socket: ann, data: '42["db",11,null,null,"1"]'}
  - {who: probe, do: send, socket: ann, message: {type: 21}}
  # What becomes of that socket is the router's choice. Others must go on.
  - {who: probe, do: send, socket: bob, message: {type: subscribe, sid: "1", fenceid: news}}
  - {who: probe, do: expect, socket: bob, message: {type: subscribe, sid: "1", subject: success},
     rule: databridges.request.answered}

expect:
  - {violates: databridges.envelope.field-types, who: probe}
  - {violates: databridges.envelope.length, who: probe}
  - {violates: databridges.envelope.message-type, who: probe}
