# Live requests on one device, which it makes again after a restart.
protocol: convertigo
duration: 60s
params: {N: 700}

nodes:
  app: {role: client, link: lan, options: {default_database: notes}}

timeline:
  - {at: 1s, every: 1ms, times: $N, who: app, do: call, requestable: "fs://db-$n.all",
     params: {__live: all-$n}, tag: all}
  - {at: 20s, who: app, do: restart}

expect:
  - {who: app, event: reply, where: {tag: all}, count: $(2 * N)}
