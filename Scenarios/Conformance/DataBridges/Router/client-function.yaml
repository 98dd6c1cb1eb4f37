name: A backend calls a client's function
include: [../Parts/ann.yaml, ../Parts/api.yaml]
duration: 2m

timeline:
  - {who: probe, do: send, socket: api, message: {type: cf_call, sid: "5", fenceid: <ann>, subject: reboot}}
  - {who: probe, do: expect, socket: ann, message: {type: cf_call, sid: "0", subject: reboot}, keep: {id: rsub},
     rule: databridges.call.routed}
  - {who: probe, do: send, socket: ann,
     message: {type: cf_response, sid: "0", subject: <id>, payload: done, rspend: true}}
  - {who: probe, do: expect, socket: api, message: {type: cf_response, sid: "5", payload: done},
     rule: databridges.call.routed}
  - {who: probe, do: send, socket: api, message: {type: cf_call, sid: "6", fenceid: nobody, subject: reboot}}
  - {who: probe, do: expect, socket: api, message: {type: cf_response, sid: "6", rspend: true},
     rule: databridges.call.routed}
