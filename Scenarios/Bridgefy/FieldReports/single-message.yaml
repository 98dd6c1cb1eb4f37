name: One message leaves at once, with no later send to push it out
description: After InternetActivism/Hyperlocal #132. Try --set defect=stalled_queue.
protocol: bridgefy
duration: 1m
params: {defect: none}

nodes:
  phone: {role: phone, count: 2, place: {line: 10}, defects: [$defect]}

timeline:
  - {who: phone, do: start}
  - {at: 10s, who: phone.0, do: send, mode: mesh, to: phone.1, data: Are you there?}

expect:
  - delivered == 1
  - duplicated == 0
  - latency.max < 40ms
