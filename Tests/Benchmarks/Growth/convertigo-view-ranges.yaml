# Rows of a view, and queries for a range of them, for keys and for a page of groups.
protocol: convertigo
duration: 60s
params: {N: 500}

nodes:
  app: {role: client, link: lan, options: {default_database: notes}}

timeline:
  - {at: 1s, who: app, do: call, requestable: "fs://.post",
     params: {_id: _design/app,
              views: {all: {map: "function (doc) { emit([doc.k % 100, doc.k], 1); }", reduce: _count}}}}
  - {at: 2s, every: 1ms, times: $N, who: app, do: call, requestable: "fs://.post", params: {k: $n}}
  - {at: 20s, every: 1ms, times: $N, who: app, do: call, requestable: "fs://.view",
     params: {ddoc: app, view: all, reduce: false, startkey: [50], skip: $n, limit: 2}, tag: rows}
  - {at: 20s, every: 1ms, times: $N, who: app, do: call, requestable: "fs://.view",
     params: {ddoc: app, view: all, keys: [[$(n % 100), $n]], group: true}, tag: rows}
  - {at: 20s, every: 1ms, times: $N, who: app, do: call, requestable: "fs://.view",
     params: {ddoc: app, view: all, group_level: 1, descending: true, limit: 2}, tag: rows}

expect:
  - {who: app, event: reply, where: {tag: rows}, count: $(3 * N)}
