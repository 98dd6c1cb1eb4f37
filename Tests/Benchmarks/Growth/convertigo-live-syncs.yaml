# Users with a continuous sync, each of whom writes one private document.
protocol: convertigo
duration: 10s
params: {N: 150}

nodes:
  hub:
    role: server
    options:
      sequences: {login: {login_as: user}}
      databases:
        notes: {access: login}
  app: {role: client, count: $N, link: lan, options: {default_database: notes}}

timeline:
  - {at: 1s, who: app, do: call, requestable: ".login", params: {user: user-$index}}
  - {at: 2s, who: app, do: call, requestable: "fs://.sync", params: {continuous: true}}
  - {at: 3s, over: 5s, who: app, do: call, requestable: "fs://.post", params: {_id: doc-$index}}

expect:
  - {who: hub, event: stored, count: $N}
  - diverged == 0
