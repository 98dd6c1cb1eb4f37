# N clients are in presence channels of four.
protocol: eventflit
duration: 60s
params: {N: 600}
nodes:
  hub: {role: server}
  api: {role: backend}
  v: {role: client, count: $N, link: lan}
timeline:
  - {over: 2s, who: v, do: connect}
  - {at: 3s, over: 2s, who: v, do: subscribe, channel: presence-$(index // 4)}
expect:
  - members == $N
  - rosters.wrong == 0
