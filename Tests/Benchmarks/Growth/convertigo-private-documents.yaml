# Users who each pull their own document, from among five times as many.
protocol: convertigo
duration: 10s
params: {N: 300}

nodes:
  hub:
    role: server
    options:
      sequences: {login: {login_as: user}}
      databases:
        notes: {access: login, documents: {count: $(5 * N), owner: "user-{n}"}}
  app: {role: client, count: $N, link: lan, options: {default_database: notes}}

timeline:
  - {at: 1s, who: app, do: call, requestable: ".login", params: {user: user-$index}}
  - {at: 3s, over: 2s, who: app, do: call, requestable: "fs://.replicate_pull"}

expect:
  - {who: app, event: stored, count: 1}
  - diverged == 0
