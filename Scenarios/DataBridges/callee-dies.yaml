name: A callee dies in mid-call, and its twin takes the load
description: >
  Two workers share a server whose responses take three seconds. One crashes with calls half answered, which the router
  fails at once. Later the other goes silent, and its callers wait out their ttl.
protocol: databridges
duration: 90s
tags: [rpc, failover]
params: {defect: none}

nodes:
  hub: {role: router}
  worker:
    role: backend
    count: 2
    options: {rpc: {reports: {build: {parts: [header, body], gap: 1s, delay: 1s, reply: footer}}}}
  app: {role: client, count: 10, link: {latency: 10ms}, defects: [$defect]}

timeline:
  - {who: app, do: connect}
  - {at: 5s, every: 10s, times: 4, who: app, do: call, server: reports, function: build, ttl: 5s}
  - {at: 6500ms, for: 15s, who: worker.0, do: crash}
  - {at: 36s, who: worker.1, do: offline}

expect:
  - {who: app, event: error, where: {code: RE_28710}, between: [6500ms, 7s], share: "== 50%"}
  - {who: app, event: part, where: {data: header}, between: [6s, 7s], count: 1}
  - {between: [15s, 16s], check: calls.ok == 10}
  - {who: worker, event: called, between: [25s, 26s], count: 5}
  - {who: app, event: error, where: {code: RESPONSE_TIMEOUT}, between: [40s, 41s], share: "== 50%"}
  - calls.ok == 30
  - calls.failed == 10
