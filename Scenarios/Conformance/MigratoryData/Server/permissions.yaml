name: A token opens just its own subjects, and a new one replaces them
include: [../Parts/probe.yaml]
duration: 1m

timeline:
  - {who: probe, do: open, path: /socket}
  - {who: probe, do: send, sign: valid,
     message: {type: hello, token: {expires_in: 3600, permissions: {sub: ["/news/*"], pub: [/chat]}}}}
  - {who: probe, do: expect, message: {type: welcome, verdict: ok}}
  - {who: probe, do: send, message: {type: subscribe, request: 1, subject: /news/uk/today}}
  - {who: probe, do: expect, message: {type: subscribed, request: 1, outcome: new}}
  - {who: probe, do: send, message: {type: subscribe, request: 2, subject: /newsletter}}
  - {who: probe, do: expect, message: {type: subscribed, request: 2, outcome: denied},
     rule: migratorydata.entitlement.enforced}
  - {who: probe, do: send, message: {type: publish, publisher: 8, number: 1, subject: /news/uk, content: x}}
  - {who: probe, do: expect, message: {type: publish_ack, result: DENY}, rule: migratorydata.entitlement.enforced}
  - {who: probe, do: send, message: {type: publish, publisher: 8, number: 2, subject: /chat, content: x}}
  - {who: probe, do: expect, message: {type: publish_ack, number: 2, result: OK}}
  - {who: probe, do: send, sign: valid, message: {type: token, token: {expires_in: 3600, permissions: {}}}}
  - {who: probe, do: expect, message: {type: token_status, status: TOKEN_UPDATED}}
  - {who: probe, do: expect, message: {type: subscribed, request: 1, outcome: denied},
     rule: migratorydata.entitlement.enforced}
