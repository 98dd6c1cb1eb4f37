# Lines that a device logs to the server.
protocol: convertigo
duration: 60s
params: {N: 2000}

nodes:
  hub: {role: server}
  app: {role: client, link: lan, options: {default_database: notes}}

timeline:
  - {at: 1s, every: 1ms, times: $N, who: app, do: log, message: line $n}

expect:
  - {who: hub, event: log, count: $N}
