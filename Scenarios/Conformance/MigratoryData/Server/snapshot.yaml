name: A new subscriber gets the newest retained message, and no other
include: [../Parts/session.yaml]
duration: 1m

timeline:
  - {who: probe, do: send, message: {type: publish, publisher: 2, number: 1, subject: /snapshot, content: old}}
  - {who: probe, do: expect, message: {type: publish_ack, number: 1, result: OK}}
  - {who: probe, do: send, message: {type: publish, publisher: 2, number: 2, subject: /snapshot, content: new}}
  - {who: probe, do: expect, message: {type: publish_ack, number: 2, result: OK}}
  - {who: probe, do: send,
     message: {type: publish, publisher: 2, number: 3, subject: /snapshot, content: fleeting, retained: false}}
  - {who: probe, do: expect, message: {type: publish_ack, number: 3, result: OK}}
  - {who: probe, do: send, message: {type: subscribe, subject: /snapshot}}
  - {who: probe, do: expect, message: {type: message, kind: SNAPSHOT, content: new},
     rule: migratorydata.subscribe.snapshot}
  - {who: probe, do: expect, message: {type: message}, absent: true, within: 500ms,
     rule: migratorydata.subscribe.snapshot}
