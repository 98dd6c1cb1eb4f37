name: A private name needs a token for this session and this name
include: [../Parts/ann.yaml, ../Parts/api.yaml]
duration: 2m

timeline:
  - {who: probe, do: send, socket: ann, sign: valid, message: {type: subscribe, sid: "1", fenceid: "pvt:a"}}
  - {who: probe, do: expect, socket: ann, message: {type: subscribe, sid: "1", subject: success},
     rule: databridges.request.answered}
  # Any answer will do for these. The rules judge an acknowledgement.
  - {who: probe, do: send, socket: ann, sign: forged, message: {type: subscribe, sid: "2", fenceid: "pvt:b"}}
  - {who: probe, do: expect, socket: ann, message: {type: subscribe, sid: "2"}, rule: databridges.request.answered}
  - {who: probe, do: send, socket: ann, message: {type: connect, sid: "3", fenceid: "PRS:b"}}
  - {who: probe, do: expect, socket: ann, message: {type: connect, sid: "3"}, rule: databridges.request.answered}
  - {who: probe, do: send, socket: ann, sign: forged, message: {type: rpc_connect, sid: "4", fenceid: "pvt:calc"}}
  - {who: probe, do: expect, socket: ann, message: {type: rpc_connect, sid: "4"}, rule: databridges.request.answered}
  - {who: probe, do: send, socket: api, message: {type: register, sid: "1", fenceid: "pvt:calc"}}
  - {who: probe, do: expect, socket: api, message: {type: register, sid: "1", subject: success},
     rule: databridges.request.answered}
  - {who: probe, do: send, socket: ann, message: {type: rpc_call, sid: "5", fenceid: "pvt:calc", subject: add}}
  - {who: probe, do: expect, socket: api, message: {type: rpc_call}, absent: true, within: 500ms,
     rule: databridges.request.token}
  # One library sends text where a public name has no token.
  - {who: probe, do: send, socket: ann, message: {type: rpc_connect, sid: "6", fenceid: calc, payload: rpc.connect}}
  - {who: probe, do: expect, socket: ann, message: {type: rpc_connect, sid: "6", subject: success},
     rule: databridges.request.answered}
