name: sockudo-python never reconnects if its first attempt fails
description: >
  The error of `_open_websocket` ends the task in `_schedule_retry`, and nothing schedules another.
protocol: eventflit
duration: 30s
nodes:
  hub: {role: server, options: {dialect: pusher}}
  app: {role: client, link: {latency: 20ms}, program: [python3, ../sockudo_client.py]}
timeline:
  - {who: app, do: connect}
  - {at: 5s, who: hub, do: crash, for: 2s}
expect:
  - unrecovered == 0
