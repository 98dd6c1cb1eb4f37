# Documents, and posts that are each followed by a query for one row of a view.
protocol: convertigo
duration: 60s
params: {N: 200}

nodes:
  hub:
    role: server
    options:
      databases:
        notes: {access: open, documents: {count: $N, body: {k: "k{n}"}}}
  app: {role: client, link: lan, options: {default_database: notes}}

timeline:
  - {at: 1s, who: app, do: call, requestable: "fs://.post",
     params: {_id: _design/app, views: {all: {map: "function (doc) { emit(doc.k, 1); }"}}}}
  - {at: 2s, who: app, do: call, requestable: "fs://.replicate_pull"}
  - {at: 30s, every: 1ms, times: $N, who: app, do: call, requestable: "fs://.post", params: {k: z$n}}
  - {at: 30s, every: 1ms, times: $N, who: app, do: call, requestable: "fs://.view",
     params: {ddoc: app, view: all, limit: 1}, tag: first}

expect:
  - {who: app, event: reply, where: {tag: first}, count: $N}
