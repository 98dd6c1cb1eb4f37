name: Five broadcasts cross a whole standing crowd
description: The phones stand 8 m apart in a square, and all their links are busy at once.
protocol: bridgefy
duration: 2m
params: {phones: 1000, columns: 32, radio: ble}
world: {size: $(columns * 8 + 50), range: 30, radio: $radio}
nodes:
  phone: {role: phone, count: $phones, place: {grid: 8}, options: {hops_limit: 250}}
timeline:
  - {who: phone, do: start}
  - {at: 30s, every: 5s, times: 5, who: phone.0, do: send, mode: broadcast, size: 100B}
expect:
  - delivered == $(5 * (phones - 1))
