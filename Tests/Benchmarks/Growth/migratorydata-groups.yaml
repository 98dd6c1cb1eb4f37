# The groups of subjects in a cluster, which are elected, taken over after a crash, and handed back.
protocol: migratorydata
duration: 40s
params: {N: 100}
nodes:
  hub: {role: server, count: 5, link: lan, options: {delivery: guaranteed, subject_groups: $N}}
timeline:
  - {at: 5s, every: 10s, times: 3, who: hub.0, do: crash, for: 5s}
expect:
  - {who: hub.0, event: elected, count: $(4 * N // 5)}
