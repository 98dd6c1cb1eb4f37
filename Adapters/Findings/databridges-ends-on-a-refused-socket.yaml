name: The dataBridges library never reconnects if its socket is refused after a login
description: >
  `connect` raises, and `__reconnect` swallows the exception and stops.
protocol: databridges
duration: 40s
nodes:
  hub: {role: router}
  app: {role: client, link: {latency: 20ms}, program: [python3, ../databridges_client.py]}
timeline:
  - {who: app, do: connect}
  - {at: 5s, who: hub, do: reset}
  - {when: {who: hub, event: sent, where: {type: login_reply}, nth: 2}, after: 1ms, who: hub, do: crash, for: 2s}
expect:
  - unrecovered == 0
