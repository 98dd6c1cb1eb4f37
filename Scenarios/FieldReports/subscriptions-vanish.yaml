name: Subscriptions come back with the connection
description: >
  In pusher-websocket-dotnet#8 the SDK still counted its channels as joined after a reconnect, and sent nothing even
  when the application subscribed again. --set defect=no_resubscribe brings that back.
protocol: eventflit
duration: 30s
tags: [field-report]
params: {defect: none}

nodes:
  hub: {role: server}
  api: {role: backend}
  app: {role: client, link: {latency: 20ms}, defects: [$defect]}

timeline:
  - {who: app, do: connect}
  - {when: {event: state, where: {to: connected}}, who: app, do: subscribe, channel: prices}
  - {at: 10s, who: app, do: reset}
  - {at: 20s, who: api, do: publish, channel: prices, event: tick, data: after the reconnect}

expect:
  - delivered == 1
