name: Phones walk about at the density of the crowd, and send nothing
protocol: bridgefy
duration: 30m
params: {phones: 1000, side: 2000}
world: {size: [$side, $side], range: 30, radio: ideal}
nodes:
  phone: {role: phone, count: $phones, move: {model: random_waypoint, speed: [0.5, 1.5], pause: [0s, 60s]}}
timeline:
  - {who: phone, do: start}
expect:
  - links > $(phones * 15)
