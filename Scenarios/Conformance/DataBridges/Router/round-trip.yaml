name: Both kinds of ping come back
include: [../Parts/ann.yaml, ../Parts/bob.yaml]
duration: 2m
# Only in revision 3 does the library ping.
params: {door: "/socket.io/?version=1.1&transport=websocket&EIO=3", hello: 6}

timeline:
  - {who: probe, do: send, socket: ann, message: {type: system, subject: rttping, t1: 1767225600123, payload: marco}}
  - {who: probe, do: expect, socket: ann, message: {subject: rttpong, t1: 1767225600123, payload: marco},
     rule: databridges.rttping.answered}
  - {who: probe, do: send, socket: bob, data: "2"}
  - {who: probe, do: expect, socket: bob, match: "3", rule: databridges.heartbeat.answered}
