# A whole cluster is down for 100 s. Its clients use up their quick retries, and then follow their policy.
protocol: migratorydata
duration: 6m
tags: [failover]
params: {clients: 300, client_defect: none}

nodes:
  hub: {role: server, count: 2, link: lan}
  phone: {role: client, count: $clients, link: {latency: 30ms}, defects: [$client_defect], options: {reconnect_policy: $policy}}

timeline:
  - {over: 5s, who: phone, do: connect}
  - {at: 10s, who: hub, do: crash, for: 100s}

expect:
  - {who: phone, event: status, where: {code: SERVER_DOWN}, count: 1}
  - {at: 6m, check: connected == $clients}
