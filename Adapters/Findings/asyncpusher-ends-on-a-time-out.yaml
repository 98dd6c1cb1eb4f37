name: asyncpusher never reconnects after a handshake that times out
description: >
  `_run_forever` catches only `aiohttp.ClientError`, and aiohttp's five minutes end in a `TimeoutError`.
protocol: eventflit
duration: 9m
nodes:
  hub: {role: server, options: {dialect: pusher}}
  app: {role: client, link: {latency: 20ms}, program: [python3, ../asyncpusher_client.py]}
timeline:
  - {who: app, do: connect}
  - {at: 5s, who: hub, do: freeze, for: 480s}
expect:
  - unrecovered == 0
