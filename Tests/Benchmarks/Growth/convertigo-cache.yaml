# Replies that are cached, and then served from the cache.
protocol: convertigo
duration: 60s
params: {N: 700}

nodes:
  hub: {role: server, options: {sequences: {price: {reply: {item: "{item}"}}}}}
  app: {role: client, link: lan, options: {default_database: notes}}

timeline:
  - {at: 1s, every: 1ms, times: $N, who: app, do: call, requestable: ".price",
     params: {item: $n}, tag: price, cache: {priority: local}}
  - {at: 30s, every: 1ms, times: $N, who: app, do: call, requestable: ".price",
     params: {item: $n}, tag: price, cache: {priority: local}}

expect:
  - {who: app, event: reply, where: {tag: price, source: cache}, count: $N}
