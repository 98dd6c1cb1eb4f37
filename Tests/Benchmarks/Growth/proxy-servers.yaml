# A proxy checks the health of N servers, and spreads five times as many clients over them.
protocol: eventflit
duration: 60s
params: {N: 200}
nodes:
  hub: {role: server, count: $N}
  edge: {role: proxy, options: {balance: least_connections, health_check: {every: 5s, fails: 2}}}
  v: {role: client, count: $(N*5), link: lan, options: {servers: edge}}
timeline:
  - {over: 2s, who: v, do: connect}
  - {at: 3s, who: v, do: subscribe, channel: c}
expect:
  - connected == $(N*5)
