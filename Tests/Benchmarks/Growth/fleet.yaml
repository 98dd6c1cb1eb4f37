# N clients of a fleet are in presence channels of four, while its backplane restarts and a server dies.
protocol: eventflit
duration: 2m
params: {N: 400}
nodes:
  bus: {role: backplane}
  hub: {role: server, count: 3, options: {backplane: bus}}
  api: {role: backend}
  v: {role: client, count: $N, link: lan}
timeline:
  - {over: 2s, who: v, do: connect}
  - {at: 3s, over: 2s, who: v, do: subscribe, channel: presence-$(index // 4)}
  - {at: 10s, for: 2s, who: bus, do: crash}
  - {at: 20s, who: hub.2, do: crash}
expect:
  - members == $N
  - rosters.wrong == 0
