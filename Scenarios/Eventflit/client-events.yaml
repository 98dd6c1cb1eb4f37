name: Client events wait for their subscription, and at most ten pass in a second
protocol: eventflit
duration: 10s
tags: [guide]
params: {defect: none}

nodes:
  hub: {role: server}
  api: {role: backend}
  listener: {role: client}
  typist: {role: client, link: {latency: 20ms}, defects: [$defect]}

timeline:
  - {who: [listener, typist], do: connect}
  - {who: listener, do: subscribe, channel: presence-chat}
  - {at: 1s, who: typist, do: subscribe, channel: presence-chat}
  - {at: 1s, every: 1ms, times: 12, who: typist, do: publish, channel: presence-chat, event: client-key, data: $n}

expect:
  - {who: listener, event: message, where: {from: typist}, field: data, sequence: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]}
  - {who: typist, event: error, field: code, sequence: [4301, 4301]}
