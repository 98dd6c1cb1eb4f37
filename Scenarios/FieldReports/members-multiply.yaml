name: A roster does not grow with each reconnect
description: >
  A phone on a presence channel has its Wi-Fi switched off and on. In pusher-websocket-swift#370 each reconnect
  added the new roster to the old one. --set defect=append_roster brings that back.
protocol: eventflit
duration: 60s
tags: [field-report]
params: {defect: none}

nodes:
  hub: {role: server}
  api: {role: backend}
  friend: {role: client}
  phone: {role: client, link: {latency: 5ms}, defects: [$defect]}

timeline:
  - {who: [friend, phone], do: connect}
  - {who: [friend, phone], do: subscribe, channel: presence-lobby}
  - {at: 10s, every: 10s, times: 3, for: 3s, who: phone, do: offline, noticed: true}

expect:
  - {who: phone, event: subscription_succeeded, where: {members: 2}, count: 4}
  - rosters.wrong == 0
