# N clients dial with TLS at one instant, and queue for a server's cores.
protocol: eventflit
duration: 60s
params: {N: 1200}
nodes:
  hub: {role: server, cpu: {cores: 4, per_message: 20us, per_send: 5us, per_accept: 100us, per_handshake: 500us}}
  api: {role: backend}
  v: {role: client, count: $N, link: lan, options: {encrypted: true}}
timeline:
  - {who: v, do: connect}
  - {who: v, do: subscribe, channel: c}
  - {at: 10s, every: 1s, times: 10, who: api, do: publish, channel: c, event: e, size: 100B}
expect:
  - delivered == $(N*10)
  - {who: hub, check: cpu.utilization > 0}
