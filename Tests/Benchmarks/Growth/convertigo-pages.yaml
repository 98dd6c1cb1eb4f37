# Documents, and queries for a page of them that skip, start at a key, go backwards or name keys.
protocol: convertigo
duration: 60s
params: {N: 500}

nodes:
  app: {role: client, link: lan, options: {default_database: notes}}

timeline:
  - {at: 1s, every: 1ms, times: $N, who: app, do: call, requestable: "fs://.post", params: {_id: doc-$n}}
  - {at: 20s, every: 1ms, times: $N, who: app, do: call, requestable: "fs://.all",
     params: {skip: $n, limit: 2}, tag: page}
  - {at: 20s, every: 1ms, times: $N, who: app, do: call, requestable: "fs://.all",
     params: {startkey: doc-$n, descending: true, limit: 2}, tag: page}
  - {at: 20s, every: 1ms, times: $N, who: app, do: call, requestable: "fs://.all",
     params: {keys: [doc-$n]}, tag: page}

expect:
  - {who: app, event: reply, where: {tag: page}, count: $(3 * N)}
