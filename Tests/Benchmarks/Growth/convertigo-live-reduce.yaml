# Writes, after each of which a live view sums up all documents.
protocol: convertigo
duration: 60s
params: {N: 200}

nodes:
  app: {role: client, link: lan, options: {default_database: notes}}

timeline:
  - {at: 1s, who: app, do: call, requestable: "fs://.post",
     params: {_id: _design/app,
              views: {all: {map: "function (doc) { emit(doc.k, {cents: doc.k, items: 1}); }", reduce: _sum}}}}
  - {at: 2s, who: app, do: call, requestable: "fs://.post", params: {k: 0}}
  - {at: 3s, who: app, do: call, requestable: "fs://.view",
     params: {ddoc: app, view: all, __live: total}, tag: total}
  - {at: 4s, every: 1ms, times: $N, who: app, do: call, requestable: "fs://.post", params: {k: $n}}

expect:
  - {who: app, event: reply, where: {tag: total, source: live}, count: $N}
