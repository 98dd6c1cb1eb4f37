name: A publication that is sent again keeps its position
include: [../Parts/session.yaml]
duration: 1m

timeline:
  - {who: probe, do: send, message: {type: publish, publisher: 6, number: 1, subject: /resend, content: once}}
  - {who: probe, do: expect, message: {type: publish_ack, number: 1, result: OK}, keep: {first: position}}
  - {who: probe, do: send, message: {type: publish, publisher: 6, number: 1, subject: /resend, content: once}}
  - {who: probe, do: expect, message: {type: publish_ack, result: OK, position: <first>},
     rule: migratorydata.publish.once}
