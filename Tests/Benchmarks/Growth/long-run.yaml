# Ten idle clients keep their connections for N minutes.
protocol: eventflit
duration: $(N)m
params: {N: 5000}
nodes:
  hub: {role: server}
  v: {role: client, count: 10, link: lan}
timeline:
  - {over: 2s, who: v, do: connect}
  - {at: 3s, who: v, do: subscribe, channel: c}
expect:
  - connected == 10
  - connects == 10
