# What every scenario of the server suites shares. With --target hub=HOST:PORT, a real server takes the hub's place.
protocol: eventflit
tags: [conformance]
params:
  app_id: 1
  key: app-key
  secret: app-secret
  # These two set up the simulated hub. The probe follows whichever dialect greets it.
  dialect: eventflit
  defect: none
  door: /app/$key?protocol=7&client=squall&version=1

nodes:
  hub:
    role: server
    defects: [$defect]
    options: {app_id: $app_id, key: $key, secret: $secret, dialect: $dialect}
  probe: {role: peer, options: {key: $key, secret: $secret}}

timeline:
  - {when: {who: probe, event: done}, after: 50ms, do: stop}
