name: History is the newest guaranteed messages
include: [../Parts/session.yaml]
duration: 1m

timeline:
  - {who: probe, do: send, message: {type: publish, publisher: 3, number: 1, subject: /history, content: a}}
  - {who: probe, do: expect, message: {type: publish_ack, number: 1, result: OK}, keep: {a: position}}
  - {who: probe, do: send, message: {type: publish, publisher: 3, number: 2, subject: /history, content: b}}
  - {who: probe, do: expect, message: {type: publish_ack, number: 2, result: OK}, keep: {b: position}}
  - {who: probe, do: send,
     message: {type: publish, publisher: 3, number: 3, subject: /history, content: uncached, qos: standard}}
  - {who: probe, do: expect, message: {type: publish_ack, number: 3, result: OK}}
  - {who: probe, do: send, message: {type: publish, publisher: 3, number: 4, subject: /history, content: c}}
  - {who: probe, do: expect, message: {type: publish_ack, number: 4, result: OK}}
  - {who: probe, do: send, message: {type: subscribe, history: 2, subject: /history}}
  - {who: probe, do: expect, message: {type: message, kind: HISTORICAL, previous: <a>, content: b},
     rule: migratorydata.subscribe.history}
  - {who: probe, do: expect, message: {type: message, kind: HISTORICAL, previous: <b>, content: c},
     rule: migratorydata.subscribe.history}
  - {who: probe, do: expect, message: {type: message}, absent: true, within: 500ms,
     rule: migratorydata.subscribe.history}
