name: A subscriber gets each update, until it unsubscribes
include: [../Parts/session.yaml]
duration: 1m

timeline:
  - {who: probe, do: send, message: {type: subscribe, request: 1, subject: /updates}}
  - {who: probe, do: expect, message: {type: subscribed, request: 1, outcome: new}}
  - {who: probe, do: send,
     message: {type: publish, publisher: 1, number: 1, subject: /updates, content: héllo ✓, closure: c1}}
  - {who: probe, do: expect, message: {type: publish_ack, number: 1, result: OK}, keep: {first: position}}
  - {who: probe, do: expect,
     message: {type: message, kind: UPDATE, position: <first>, closure: c1, content: héllo ✓}, rule: migratorydata.delivery.acknowledged}
  - {who: probe, do: send, message: {type: unsubscribe, subject: /updates}}
  - {who: probe, do: send, message: {type: publish, publisher: 1, number: 2, subject: /updates, content: late}}
  - {who: probe, do: expect, message: {type: publish_ack, number: 2, result: OK}}
  - {who: probe, do: expect, message: {type: message, content: late}, absent: true, within: 500ms,
     rule: migratorydata.delivery.subscribed}
