name: Nothing is delivered ahead of the acknowledgement
include: [../Parts/ann.yaml]
duration: 2m

timeline:
  - {who: probe, do: send, socket: ann, message: {type: subscribe, sid: "1", fenceid: news}}
  - {who: probe, do: send, socket: ann, message: {type: publish, fenceid: news, subject: note}}
  - {who: probe, do: expect, socket: ann, message: {type: subscribe, subject: success},
     rule: databridges.request.answered}
