name: The dataBridges library stays subscribed through whatever happens
description: The library's application follows a public and a private channel while faults strike.
protocol: databridges
duration: 8m

nodes:
  hub: {role: router}
  api: {role: backend, options: {max_reconnection_retries: 100, max_reconnection_delay: 8s}}
  app: {role: client, link: lte, program: [python3, ../databridges_client.py],
        options: {max_reconnection_retries: 100, max_reconnection_delay: 8s}}

timeline:
  - {who: app, do: connect}
  - {who: app, do: subscribe, channel: news}
  - {who: app, do: subscribe, channel: "pvt:orders"}
  - {at: 5s, every: 10s, until: 2m, who: api, do: publish, channel: news, event: story, data: story $n}
  - {at: 8s, every: 20s, until: 2m, who: app, do: publish, channel: "pvt:orders", event: order, data: order $n}
  - {at: 470s, who: api, do: publish, channel: news, event: digest, data: public}
  - {at: 470s, who: api, do: publish, channel: "pvt:orders", event: digest, data: private}

chaos: {settle: 6m}

expect:
  - {who: app, event: message, where: {name: digest}, count: 2}
