name: An idle client is pinged
include: [../Parts/session.yaml]
duration: 1m

timeline:
  - {who: probe, do: expect, message: {type: ping}, within: 10s, rule: migratorydata.session.keep-alive}
