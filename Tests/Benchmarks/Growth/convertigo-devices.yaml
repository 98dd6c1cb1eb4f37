# Devices that each pull a small database and stay connected.
protocol: convertigo
duration: 10s
params: {N: 200}

nodes:
  hub:
    role: server
    options:
      databases:
        notes: {access: open, documents: {count: 5}}
  app: {role: client, count: $N, link: lan, options: {default_database: notes}}

timeline:
  - {at: 1s, over: 2s, who: app, do: call, requestable: "fs://.replicate_pull", params: {continuous: true}}
  - {at: 5s, who: hub, do: post, database: notes, params: {_id: news}}

expect:
  - {who: app, event: stored, count: 6}
  - diverged == 0
