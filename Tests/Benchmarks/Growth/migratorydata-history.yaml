# The messages in one subject's cache, which are queued at once, sent as history, and shipped to a member that restarts.
protocol: migratorydata
duration: 60s
params: {N: 1500}
nodes:
  hub: {role: server, count: 3, link: lan, options: {delivery: guaranteed, max_cached_messages_per_subject: $N}}
  feed: {role: client, link: lan, options: {servers: hub.1}}
  app: {role: client, link: lan, options: {servers: hub.0}}
timeline:
  - {who: feed, do: connect}
  - {at: 5s, burst: $N, who: feed, do: publish, subject: /news, size: 100B}
  - {at: 20s, who: hub.0, do: restart}
  - {at: 40s, who: app, do: connect}
  - {at: 41s, who: app, do: subscribe, subject: /news, history: $N}
expect:
  - published.acked == $N
  - {who: app, event: message, count: $N}
