name: A Pusher SDK gives up on a server that has hung, and comes back when that does
description: The server freezes for up to ten minutes. Its kernel still acknowledges, so only the SDK's pings can tell.
protocol: eventflit
duration: 20m
params: {sdk: pysher}

nodes:
  hub: {role: server, options: {dialect: pusher}}
  app: {role: client, link: lte, program: [python3, "../$(sdk)_client.py"]}

timeline:
  - {who: app, do: connect}
  - {who: app, do: subscribe, channel: news}
  # This gives the check below a sample in every seed.
  - {at: 1s, who: app, do: reset}

chaos: {who: hub, faults: [freeze], at_once: 1, for: 10m, settle: 6m}

expect:
  # Pusher's protocol asks for a ping after 120 s of silence, and allows 30 s for the pong.
  - {who: app, check: detection.max < 170s}
