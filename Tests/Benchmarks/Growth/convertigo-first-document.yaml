# Documents, and posts that are each followed by a query for one row.
protocol: convertigo
duration: 60s
params: {N: 700}

nodes:
  hub:
    role: server
    options:
      databases:
        notes: {access: open, documents: {count: $N}}
  app: {role: client, link: lan, options: {default_database: notes}}

timeline:
  - {at: 1s, who: app, do: call, requestable: "fs://.replicate_pull"}
  - {at: 30s, every: 1ms, times: $N, who: app, do: call, requestable: "fs://.post", params: {k: $n}}
  - {at: 30s, every: 1ms, times: $N, who: app, do: call, requestable: "fs://.all", params: {limit: 1}, tag: first}

expect:
  - {who: app, event: reply, where: {tag: first}, count: $N}
