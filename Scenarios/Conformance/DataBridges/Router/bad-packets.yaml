name: A missing attachment and an unknown packet harm nobody else
include: [../Parts/ann.yaml, ../Parts/bob.yaml, ../Parts/api.yaml]
duration: 2m

timeline:
  - {who: probe, do: send, socket: ann, copies: 2, data: '451-["db"]'}
  - {who: probe, do: send, socket: api, data: "9"}
  # What becomes of that socket is the router's choice. Others must go on.
  - {who: probe, do: send, socket: bob, message: {type: subscribe, sid: "1", fenceid: news}}
  - {who: probe, do: expect, socket: bob, message: {type: subscribe, sid: "1", subject: success},
     rule: databridges.request.answered}

expect:
  - {violates: databridges.packet.attachments, who: probe}
  - {violates: databridges.packet.syntax, who: probe}
