# Documents on a server, each of which is edited there and then pulled.
protocol: convertigo
duration: 60s
params: {N: 1000}

nodes:
  hub:
    role: server
    options:
      databases:
        notes: {access: open, documents: {count: $N}}
  app: {role: client, link: lan, options: {default_database: notes}}

timeline:
  - {at: 1s, every: 1ms, times: $N, who: hub, do: post, database: notes,
     params: {_id: doc-$n, _use_policy: merge, round: 2}}
  - {at: 20s, who: app, do: call, requestable: "fs://.replicate_pull"}

expect:
  - {who: app, event: stored, count: $N}
  - diverged == 0
