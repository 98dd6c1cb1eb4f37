# A script holds N sockets.
protocol: eventflit
duration: 60s
params: {N: 700}
nodes:
  hub: {role: server}
  probe: {role: peer}
timeline:
  - {burst: $N, who: probe, do: open, socket: s$n, path: "/app/app-key?protocol=7"}
  - {burst: $N, who: probe, do: expect, socket: s$n, match: {data: {activity_timeout: 120}}}
expect:
  - {who: hub, check: connected == $N}
