# Documents that two devices both write, and then sync.
protocol: convertigo
duration: 60s
params: {N: 400}

nodes:
  hub:
    role: server
    options:
      databases:
        notes: {access: open}
  app: {role: client, count: 2, link: lan, options: {default_database: notes}}

timeline:
  - {at: 1s, every: 1ms, times: $N, who: app, do: call, requestable: "fs://.post",
     params: {_id: doc-$n, by: $index}}
  - {at: 20s, every: 10s, times: 2, who: app, do: call, requestable: "fs://.sync"}

expect:
  - {who: hub, event: stored, where: {conflicts: 1}, count: $N}
  - diverged == 0
