name: Pysher dials without a pause after close code 4200
description: >
  `Connection.reconnect(0)` keeps the interval of zero, and nothing puts the usual ten seconds back.
protocol: eventflit
duration: 20s
nodes:
  hub: {role: server, options: {dialect: pusher}}
  app: {role: client, link: {latency: 20ms}, program: [python3, ../pysher_client.py]}
timeline:
  - {who: app, do: connect}
  - {at: 5s, who: hub, do: close_sockets, code: 4200}
  - {at: 10s, who: hub, do: crash, for: 3s}
expect:
  - {who: app, check: connect_attempts.peak <= 5}
