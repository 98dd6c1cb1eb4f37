name: A subscriber that resumes gets what came after its position
include: [../Parts/session.yaml]
duration: 1m

timeline:
  - {who: probe, do: send, message: {type: publish, publisher: 4, number: 1, subject: /recovery, content: seen}}
  - {who: probe, do: expect, message: {type: publish_ack, number: 1, result: OK}, keep: {seen: position}}
  - {who: probe, do: send, message: {type: publish, publisher: 4, number: 2, subject: /recovery, content: missed}}
  - {who: probe, do: expect, message: {type: publish_ack, number: 2, result: OK}, keep: {missed: position}}
  - {who: probe, do: send, message: {type: subscribe, request: 1, mode: resume, position: <seen>, subject: /recovery}}
  - {who: probe, do: expect, message: {type: subscribed, outcome: sync, position: <seen>, head: <missed>},
     rule: migratorydata.recovery.from-cache}
  - {who: probe, do: expect, message: {type: message, kind: RECOVERED, content: missed},
     rule: migratorydata.recovery.from-cache}
  - {who: probe, do: send, message: {type: subscribe, request: 2, mode: resume, position: <missed>, subject: /recovery}}
  - {who: probe, do: expect, message: {type: subscribed, request: 2, outcome: sync},
     rule: migratorydata.recovery.from-cache}
  - {who: probe, do: expect, message: {type: message}, absent: true, within: 500ms,
     rule: migratorydata.recovery.from-cache}
