name: A token that is not replaced gets notice, and then ends its session
include: [../Parts/probe.yaml]
duration: 1m

timeline:
  - {who: probe, do: open, path: /socket}
  - {who: probe, do: send, sign: valid, message: {type: hello, token: {expires_in: 3, permissions: {}}}}
  - {who: probe, do: expect, message: {type: token_status, status: TOKEN_TO_EXPIRE},
     rule: migratorydata.entitlement.expiry}
  - {who: probe, do: expect, message: {type: token_status, status: TOKEN_EXPIRED},
     rule: migratorydata.entitlement.expiry}
  - {who: probe, do: expect, frame: end, rule: migratorydata.entitlement.expiry}
