# N clients crash and come back at random.
protocol: eventflit
duration: 60s
params: {N: 500}
nodes:
  hub: {role: server}
  v: {role: client, count: $N, link: lan}
timeline:
  - {over: 2s, who: v, do: connect}
  - {at: 3s, who: v, do: subscribe, channel: c}
  - {at: 5s, until: 50s, who: v, do: churn, stay: 10s, away: 2s, leave: crash}
expect:
  - connected == $N
  - connects > $(N*3)
