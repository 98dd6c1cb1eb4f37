# The subjects of one client, which it subscribes to, recovers after a pause, and leaves.
protocol: migratorydata
duration: 100s
params: {N: 1000}
nodes:
  hub: {role: server, options: {delivery: guaranteed, max_subjects: $N, send_buffer: 8MiB}}
  feed: {role: client, link: lan}
  app: {role: client, link: {latency: 10ms, bandwidth: 10Mbit}}
timeline:
  - {who: [feed, app], do: connect}
  - {at: 3s, every: 1ms, times: $N, who: app, do: subscribe, subject: /s/$n}
  - {at: 20s, who: app, do: pause, for: 20s}
  - {at: 21s, every: 1ms, times: $N, who: feed, do: publish, subject: /s/$n, size: 1kB}
  - {at: 80s, every: 1ms, times: $N, who: app, do: unsubscribe, subject: /s/$n}
expect:
  - delivered == $N
  - {who: app, event: status, where: {code: DATA_SYNC}, count: $N}
