name: An announcement spreads through a festival crowd
description: Friends keep together in parties of four. Bodies weaken the signal, and the stage blocks it.
protocol: bridgefy
duration: 5m
params: {visitors: 300}
world:
  size: [150, 100]
  path_loss: {exponent: 3, shadowing: 4dB}
  walls: [{from: [55, 20], to: [95, 20]}]

nodes:
  steward: {role: phone, place: [75, 50], options: &dense {profile: high_density_network}}
  visitor:
    role: phone
    count: $visitors
    move: {model: group, size: 4, spread: 3, speed: [0.3, 1], pause: [10s, 90s]}
    options: *dense

timeline:
  - {over: 30s, who: [steward, visitor], do: start}
  - {at: 1m, who: steward, do: send, mode: broadcast, data: The east gate is closed}
  - {at: 1m, every: 10s, times: 6, who: 1 of visitor, do: send, mode: mesh, to: 1 of visitor, size: 80B}

expect:
  - delivery_ratio > 95%
  - duplicated == 0
  - latency.p50 < 5s
  - energy.max < 3J
