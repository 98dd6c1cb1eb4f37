name: A key that may neither publish nor call does neither
include: [../Parts/ann.yaml, ../Parts/api.yaml]
duration: 2m
# A real router needs such a key too: name it with --set limited_key=KEY.
params: {limited_key: reader, key: $limited_key}
nodes: {hub: {options: {keys: {reader: {publish: false, rpc: false}}}}}

timeline:
  - {who: probe, do: send, socket: api, message: {type: server_subscribe, sid: "1", fenceid: news}}
  - {who: probe, do: expect, socket: api, message: {type: server_subscribe, sid: "1", subject: success},
     rule: databridges.request.answered}
  - {who: probe, do: send, socket: api, message: {type: register, sid: "1", fenceid: calc}}
  - {who: probe, do: expect, socket: api, message: {type: register, sid: "1", subject: success},
     rule: databridges.request.answered}
  - {who: probe, do: send, socket: ann, message: {type: subscribe, sid: "1", fenceid: news}}
  - {who: probe, do: expect, socket: ann, message: {type: subscribe, sid: "1", subject: success},
     rule: databridges.request.answered}
  - {who: probe, do: send, socket: ann, message: {type: publish, fenceid: news, subject: denied}}
  - {who: probe, do: send, socket: ann, message: {type: rpc_call, sid: "2", fenceid: calc, subject: denied}}
  - {who: probe, do: expect, socket: api, message: {subject: denied}, absent: true, within: 500ms,
     rule: databridges.request.key-rights}
  - {who: probe, do: expect, socket: ann, message: {type: rpc_response, sid: "2", rsub: AD_48621},
     rule: databridges.request.key-rights}
