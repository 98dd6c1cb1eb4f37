name: However many copies of a broadcast come, a phone's transmissions stay bounded
description: >
  After meshtastic/firmware #9162, where repeats got through the filter of ids. Try --set defect=forward_repeats.
protocol: bridgefy
duration: 15s
params: {defect: none}

nodes:
  phone: {role: phone, count: 8, place: {grid: 5}, defects: [$defect]}

timeline:
  - {who: phone, do: start}
  - {at: 10s, who: phone.0, do: send, mode: broadcast, data: once}

expect:
  - delivered == 7
  - drops.duplicate > 7
  # Once to each peer, and again only with a copy that has more hops left.
  - transmissions.max < 14
