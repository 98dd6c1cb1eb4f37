name: Pysher takes five minutes to give up a silent server
description: >
  The pong that answers its first ping leaves `pong_received` set, so `_check_pong` passes the next ping that gets none.
protocol: eventflit
duration: 230s
nodes:
  hub: {role: server, options: {dialect: pusher}}
  app: {role: client, link: {latency: 20ms}, program: [python3, ../pysher_client.py]}
timeline:
  - {who: app, do: connect}
  - {at: 5s, who: hub, do: freeze, for: 200s}
expect:
  - {who: app, check: detection.max < 170s}
