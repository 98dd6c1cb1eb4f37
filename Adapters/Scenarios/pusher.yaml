name: A Pusher SDK stays subscribed through whatever happens
description: >
  The SDK's application follows a public and a presence channel while faults strike, and the server sheds load once.
  When all has long been calm, its connection is reset, and it has half a minute to come back.
  Choose the SDK with --set sdk=pysher, asyncpusher or sockudo.
protocol: eventflit
duration: 15m
params: {sdk: pysher, close_code: 4200}

nodes:
  hub: {role: server, options: {dialect: pusher}}
  api: {role: backend}
  app: {role: client, link: lte, program: [python3, "../$(sdk)_client.py"]}

timeline:
  - {who: app, do: connect}
  - {who: app, do: subscribe, channel: news}
  - {who: app, do: subscribe, channel: presence-room}
  - {at: 5s, every: 1m, times: 8, who: api, do: publish, channel: news, event: story, data: {number: $n}}
  - {at: 40s, who: hub, do: close_sockets, code: $close_code}
  - {at: 860s, who: app, do: reset}
  - {at: 890s, who: api, do: publish, channel: [news, presence-room], event: digest, data: {last: true}}

# Seven minutes leave time for an SDK that pings after two, and for the longest wait between its attempts.
chaos: {who: [hub, app], for: 6m, settle: 7m}

expect:
  - {who: app, event: message, where: {name: digest}, count: 2}
  # An SDK that dials without a pause swamps a server that is coming back.
  - {who: app, check: connect_attempts.peak <= 5}
