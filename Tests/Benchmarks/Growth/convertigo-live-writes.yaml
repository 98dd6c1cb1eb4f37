# Documents that one device writes and another receives, one by one.
protocol: convertigo
duration: 60s
params: {N: 200}

nodes:
  hub:
    role: server
    options:
      databases:
        notes: {access: open, documents: {count: $N}}
  app: {role: client, link: lan, options: {default_database: notes}}
  other: {role: client, link: lan, options: {default_database: notes}}

timeline:
  - {at: 1s, who: [app, other], do: call, requestable: "fs://.sync", params: {continuous: true}}
  - {at: 5s, every: 10ms, times: $N, who: app, do: call, requestable: "fs://.post"}

expect:
  - {who: other, event: stored, count: $(2 * N)}
  - diverged == 0
