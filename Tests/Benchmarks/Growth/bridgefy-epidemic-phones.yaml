# Phones that walk about their own parts of a street, and broadcast over three hops, by epidemic.
protocol: bridgefy
duration: 10m
params: {N: 150}
world: {size: [$(N * 20 + 100), 30], range: 30, radio: ideal}
nodes:
  phone:
    role: phone
    count: $N
    move: {model: random_waypoint, area: [[$(index * 20), 0], [$(index * 20 + 100), 30]]}
    options: {routing: epidemic, hops_limit: 3}
timeline:
  - {who: phone, do: start}
  - {at: 1m, every: 3m, who: phone, do: send, mode: broadcast, size: 20B}
expect:
  - delivered > $(10 * N)
