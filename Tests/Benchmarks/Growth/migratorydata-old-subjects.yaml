# The subjects that a server has ever had, in a run that lasts as much longer.
protocol: migratorydata
duration: $(N + 10)s
params: {N: 2000}
nodes:
  hub: {role: server, options: {delivery: guaranteed}}
  feed: {role: client, link: lan}
timeline:
  - {who: feed, do: connect}
  - {at: 5s, every: 1s, times: $N, who: feed, do: publish, subject: /order/$n, size: 100B}
expect:
  - published.acked == $N
