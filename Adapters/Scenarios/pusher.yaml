name: A Pusher SDK stays subscribed through whatever happens
description: >
  The SDK's application follows a public and a presence channel while faults strike, and the server sheds load once.
  Choose the SDK with --set sdk=pysher, asyncpusher or sockudo.
protocol: eventflit
duration: 8m
params: {sdk: pysher}

nodes:
  hub: {role: server, options: {dialect: pusher}}
  api: {role: backend}
  app: {role: client, link: lte, program: [python3, "../$(sdk)_client.py"]}
  friend: {role: client, link: wifi}

timeline:
  - {who: [app, friend], do: connect}
  - {who: [app, friend], do: subscribe, channel: news}
  - {who: [app, friend], do: subscribe, channel: presence-room}
  - {at: 5s, every: 10s, until: 2m, who: api, do: publish, channel: news, event: story, data: {number: $n}}
  - {at: 8s, every: 20s, until: 2m, who: app, do: publish, channel: presence-room, event: client-typing, data: {word: $n}}
  - {at: 40s, who: hub, do: close_sockets, code: 4200}
  - {at: 470s, who: api, do: publish, channel: [news, presence-room], event: digest, data: {last: true}}

# The six minutes leave time for an SDK that pings after two, and for the longest wait between its attempts.
chaos: {settle: 6m}

expect:
  - {who: app, event: message, where: {name: digest}, count: 2}
