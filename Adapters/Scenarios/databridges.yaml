name: The dataBridges library stays subscribed through whatever happens
description: The library's application follows a public and a private channel while faults strike.
protocol: databridges
duration: 10m

nodes:
  hub: {role: router}
  api: {role: backend, options: &patient {max_reconnection_retries: 100, max_reconnection_delay: 8s}}
  app: {role: client, link: 3g, program: [python3, ../databridges_client.py], options: *patient}

timeline:
  - {who: app, do: connect}
  - {who: app, do: subscribe, channel: news}
  - {who: app, do: subscribe, channel: "pvt:orders"}
  - {at: 5s, every: 10s, until: 1m, who: api, do: publish, channel: news, event: story, data: story $n}
  - {at: 590s, who: api, do: publish, channel: news, event: digest, data: public}
  - {at: 590s, who: api, do: publish, channel: "pvt:orders", event: digest, data: private}

# Faults come thick and fast, so that some strike while the library is reconnecting.
chaos: {who: hub, faults: [crash, reset], rate: 30/m, for: 2s, settle: 9m}

expect:
  - {who: app, event: message, where: {name: digest}, count: 2}
