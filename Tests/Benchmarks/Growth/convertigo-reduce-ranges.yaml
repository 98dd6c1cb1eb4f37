# Rows of a view, and queries for the statistics of a long range of them.
protocol: convertigo
duration: 60s
params: {N: 600}

nodes:
  app: {role: client, link: lan, options: {default_database: notes}}

timeline:
  - {at: 1s, who: app, do: call, requestable: "fs://.post",
     params: {_id: _design/app, views: {all: {map: "function (doc) { emit(doc.k, doc.k % 1000); }", reduce: _stats}}}}
  - {at: 2s, every: 1ms, times: $N, who: app, do: call, requestable: "fs://.post", params: {k: $n}}
  - {at: 20s, every: 1ms, times: $N, who: app, do: call, requestable: "fs://.view",
     params: {ddoc: app, view: all, startkey: $n}, tag: figures}

expect:
  - {who: app, event: reply, where: {tag: figures}, count: $N}
