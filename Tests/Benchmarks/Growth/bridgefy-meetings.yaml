# Meetings of a few phones, over a longer time.
protocol: bridgefy
duration: $(N * 10m)
params: {N: 15}
world: {size: 150, range: 30, radio: ble}
nodes:
  phone: {role: phone, count: 10, move: random_waypoint, options: {routing: prophet, ttl: 10m}}
timeline:
  - {who: phone, do: start}
  - {at: 1m, every: 1m, who: 1 of phone, do: send, mode: mesh, to: 1 of phone, size: 20B}
expect:
  - links > $(20 * N)
