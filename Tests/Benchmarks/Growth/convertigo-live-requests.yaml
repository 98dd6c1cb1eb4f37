# Databases on one device, each with a live request, a listener and a write.
protocol: convertigo
duration: 60s
params: {N: 700}

nodes:
  app: {role: client, link: lan, options: {default_database: notes}}

timeline:
  - {at: 1s, every: 1ms, times: $N, who: app, do: call, requestable: "fs://db-$n.all",
     params: {__live: all-$n}, tag: all}
  - {at: 20s, every: 1ms, times: $N, who: app, do: add_listener, database: db-$n}
  - {at: 40s, every: 1ms, times: $N, who: app, do: call, requestable: "fs://db-$n.post"}

expect:
  - {who: app, event: reply, where: {tag: all, source: live}, count: $N}
  - {who: app, event: changes, count: $N}
