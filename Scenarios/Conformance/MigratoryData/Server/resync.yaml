name: A position that the cache cannot go on from gets a resync and the snapshot
include: [../Parts/session.yaml]
duration: 1m

timeline:
  - {who: probe, do: send, message: {type: publish, publisher: 5, number: 1, subject: /resync, content: newest}}
  - {who: probe, do: expect, message: {type: publish_ack, number: 1, result: OK}}
  - {who: probe, do: send, message: {type: subscribe, mode: resume, position: "0.7", subject: /resync}}
  - {who: probe, do: expect, message: {type: subscribed, outcome: resync}, rule: migratorydata.recovery.honest-sync}
  - {who: probe, do: expect, message: {type: message, kind: SNAPSHOT, content: newest},
     rule: migratorydata.subscribe.snapshot}
