name: Subscribing from the connected callback asks only once
description: >
  The application subscribes whenever it is connected, while the SDK does the same by itself. In
  pusher-websocket-swift#432 both requests went out. --set defect=double_subscribe brings that back.
protocol: eventflit
duration: 20s
tags: [field-report]
params: {defect: none}

nodes:
  hub: {role: server}
  app: {role: client, link: {latency: 20ms}, defects: [$defect]}

timeline:
  - {who: app, do: connect}
  - {when: {event: state, where: {to: connected}}, who: app, do: subscribe, channel: news}
  - {at: 10s, who: hub, do: close_sockets}

expect:
  - {who: hub, event: received, where: {type: subscribe}, count: 2}
  - {who: app, event: error, where: {code: "null"}, count: 0}
