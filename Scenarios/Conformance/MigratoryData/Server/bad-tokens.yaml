name: A forged or expired token is turned away with its reason
include: [../Parts/probe.yaml]
duration: 1m

timeline:
  - {who: probe, do: open, path: /socket}
  - {who: probe, do: send, sign: forged, message: {type: hello, token: {expires_in: 3600, permissions: {}}}}
  - {who: probe, do: expect, message: {type: welcome, verdict: denied, reason: TOKEN_INVALID},
     rule: migratorydata.entitlement.enforced}
  - {who: probe, do: open, path: /socket}
  - {who: probe, do: send, sign: valid, message: {type: hello, token: {expires_in: -1, permissions: {}}}}
  - {who: probe, do: expect, message: {type: welcome, verdict: denied, reason: TOKEN_EXPIRED},
     rule: migratorydata.entitlement.expiry}
