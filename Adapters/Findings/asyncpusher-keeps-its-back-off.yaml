name: asyncpusher waits long after a reset, because of an outage that is over
description: >
  `_connection_attempts` is not put back to zero when an attempt succeeds.
protocol: eventflit
duration: 200s
nodes:
  hub: {role: server, options: {dialect: pusher}}
  app: {role: client, link: {latency: 20ms}, program: [python3, ../asyncpusher_client.py]}
timeline:
  - {who: app, do: connect}
  - {who: hub, do: crash, for: 70s}
  - {at: 198.5s, who: app, do: reset}
expect:
  - unrecovered == 0
