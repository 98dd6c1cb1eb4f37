name: Pysher gets a message a second
protocol: eventflit
duration: $duration
params: {duration: 10m, apps: 1}

nodes:
  hub: {role: server, options: {dialect: pusher}}
  api: {role: backend}
  app: {role: client, count: $apps, link: lte, program: [python3, ../../Adapters/pysher_client.py]}

timeline:
  - {who: app, do: connect}
  - {who: app, do: subscribe, channel: news}
  - {at: 2.5s, every: 1s, who: api, do: publish, channel: news, event: story, size: 100B}
