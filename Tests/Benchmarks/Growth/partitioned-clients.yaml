# A server is cut off from each of its N clients in turn.
protocol: eventflit
duration: 30s
params: {N: 2000}
nodes:
  hub: {role: server}
  v: {role: client, count: $N, link: lan}
timeline:
  - {who: v, over: 1s, do: connect}
  - {at: 5s, every: 100us, times: $N, for: 10s, who: hub, do: partition, from: v.$n}
expect:
  - {who: v, at: 10s, check: unrecovered == $N}
  - {who: v, check: unrecovered == 0}
