# N clients share a link and a NAT, which forgets them all once.
protocol: eventflit
duration: 60s
params: {N: 1000}
networks:
  office: {link: {latency: 5ms, bandwidth: 1Gbit}, nat: {idle_timeout: 5m, on_expiry: reset}}
nodes:
  hub: {role: server}
  api: {role: backend}
  v: {role: client, count: $N, link: lan, network: office}
timeline:
  - {over: 2s, who: v, do: connect}
  - {at: 3s, who: v, do: subscribe, channel: c}
  - {at: 8s, who: office, do: reset}
  - {at: 10s, over: 2s, who: v, do: subscribe, channel: other}
  - {at: 40s, every: 1s, times: 10, who: api, do: publish, channel: c, event: e, size: 100B}
expect:
  - delivered == $(N*10)
  - connects == $(N*2)
