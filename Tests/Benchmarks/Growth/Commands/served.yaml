# A server for real clients, which make N connections in all.
protocol: eventflit
params: {N: 1}
nodes:
  hub: {role: server}
expect:
  - connects == $N
