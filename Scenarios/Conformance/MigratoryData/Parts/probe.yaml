# What every scenario of the server suite shares. With --target hub=HOST:PORT, a real server takes the hub's place.
# It must have guaranteed delivery, JWT entitlement and the default limits, and must not have seen the suite before.
protocol: migratorydata
tags: [conformance]
params:
  secret: app-secret
  # For the simulated hub.
  defect: none

nodes:
  hub:
    role: server
    defects: [$defect]
    options: {delivery: guaranteed, entitlement: jwt, secret: $secret}
  probe: {role: peer, options: {secret: $secret}}

timeline:
  - {when: {who: probe, event: done}, after: 50ms, do: stop}
