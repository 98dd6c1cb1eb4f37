name: A courier carries messages between two villages
description: The road takes 50 minutes, which is too long for the short_reach profile. Try --set profile=short_reach.
protocol: bridgefy
duration: 2h
params: {profile: sparse_network}

nodes:
  west: {role: phone, count: 9, place: {grid: 20}, options: &profile {profile: $profile}}
  east: {role: phone, count: 9, place: {grid: 20, at: [4200, 0]}, options: *profile}
  courier:
    role: phone
    place: [20, 10]
    move: {model: waypoints, points: [[4220, 10], [20, 10]], speed: 1.4, pause: 5m, start: 5m}
    options: *profile

timeline:
  - {who: [west, east, courier], do: start}
  - {at: 1m, who: west.0, do: send, mode: mesh, to: east.8, data: Is the bridge open?}
  - {when: {who: east.8, event: message}, who: east.8, do: send, mode: mesh, user: $event.from, data: It is}

expect:
  - {at: 54m, check: delivered == 0}
  - {who: west.0, event: message, field: data, sequence: [It is]}
  - {who: courier, event: message, count: 0}
  - latency.max < 1h
