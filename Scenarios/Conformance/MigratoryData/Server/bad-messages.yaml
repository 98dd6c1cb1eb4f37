name: Invalid subjects and contents are refused
include: [../Parts/session.yaml]
duration: 1m

timeline:
  - {who: probe, do: send, message: {type: publish, publisher: 7, number: 1, subject: a/b, content: x}}
  - {who: probe, do: expect, message: {type: publish_ack, number: 1, result: FAILED}, rule: migratorydata.publish.valid}
  - {who: probe, do: send, message: {type: publish, publisher: 7, number: 2, subject: /a//b, content: x}}
  - {who: probe, do: expect, message: {type: publish_ack, number: 2, result: FAILED}, rule: migratorydata.publish.valid}
  - {who: probe, do: send, message: {type: publish, publisher: 7, number: 3, subject: /a/b/, content: x}}
  - {who: probe, do: expect, message: {type: publish_ack, number: 3, result: FAILED}, rule: migratorydata.publish.valid}
  - {who: probe, do: send, message: {type: publish, publisher: 7, number: 4, subject: /, content: x}}
  - {who: probe, do: expect, message: {type: publish_ack, number: 4, result: FAILED}, rule: migratorydata.publish.valid}
  - {who: probe, do: send, message: {type: publish, publisher: 7, number: 5, subject: /a}}
  - {who: probe, do: expect, message: {type: publish_ack, number: 5, result: FAILED}, rule: migratorydata.publish.valid}
  - {who: probe, do: send,
     message: {type: publish, publisher: 7, number: 6, subject: /a, compressed: true, content: plain}}
  - {who: probe, do: expect, message: {type: publish_ack, number: 6, result: FAILED}, rule: migratorydata.publish.valid}
  - {who: probe, do: send, message: {type: subscribe, subject: a/b}}
  - {who: probe, do: expect, message: {type: subscribed, outcome: denied}}
