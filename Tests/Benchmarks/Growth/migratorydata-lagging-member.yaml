# The subjects that a client resumes on a member that is behind, and that wait for it to catch up.
protocol: migratorydata
duration: 100s
params: {N: 700}
nodes:
  hub: {role: server, count: 3, link: lan, options: {delivery: guaranteed, subject_groups: 1, member_timeout: 30s}}
  feed: {role: client, link: lan, options: {servers: hub.0}}
  app: {role: client, link: lan, options: {servers: hub.0}}
timeline:
  - {at: 12s, who: [feed, app], do: connect}
  - {at: 13s, burst: $N, who: app, do: subscribe, subject: /s/$n}
  - {at: 20s, who: hub.2, do: partition, from: hub.0, for: 8s}
  - {at: 21s, burst: $N, who: feed, do: publish, subject: /s/$n, size: 1kB}
  - {at: 24s, who: app, do: pause}
  - {at: 24s, who: app, do: set_servers, servers: hub.2}
  - {at: 25s, who: app, do: resume}
expect:
  - delivered == $N
  - {who: app, between: [28s, 100s], event: status, where: {code: DATA_SYNC}, count: $N}
