# Each of N repetitions draws the client that it strikes, from N.
protocol: eventflit
duration: 60s
params: {N: 1500}
nodes:
  hub: {role: server}
  v: {role: client, count: $N, link: lan}
timeline:
  - {over: 2s, who: v, do: connect}
  - {at: 3s, who: v, do: subscribe, channel: c}
  - {at: 5s, every: 1ms, times: $N, who: 1 of v except v.0, do: reset}
expect:
  - connected == $N
  - connects > $(N*3//2)
