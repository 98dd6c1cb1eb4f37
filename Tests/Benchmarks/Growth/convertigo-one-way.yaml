# Documents that a device never pulls, and others that it pushes one by one.
protocol: convertigo
duration: 60s
params: {N: 400}

nodes:
  hub:
    role: server
    options:
      databases:
        notes: {access: open, documents: {count: $(5 * N)}}
  app: {role: client, link: lan, options: {default_database: notes}}

timeline:
  - {at: 1s, who: app, do: call, requestable: "fs://.replicate_push", params: {continuous: true}}
  - {at: 5s, every: 10ms, times: $N, who: app, do: call, requestable: "fs://.post"}

expect:
  - {who: hub, event: stored, where: {origin: replication}, count: $N}
