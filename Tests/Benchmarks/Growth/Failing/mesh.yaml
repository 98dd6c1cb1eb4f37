# Six checks fail at the end of many floods through a mesh.
protocol: bridgefy
duration: 2m
params: {wrong: 0, side: 300}
world: {size: [$side, $side], range: 30, radio: ideal}
nodes:
  phone: {role: phone, count: 200, move: {model: random_waypoint, speed: [0.5, 1.5], pause: [0s, 60s]}}
timeline:
  - {who: phone, do: start}
  - {at: 15s, every: 5s, who: 1 of phone, do: send, mode: broadcast, size: 100B}
expect:
  - {who: phone.0, check: duplicated == $wrong}
  - {who: phone.1, check: duplicated == $wrong}
  - {who: phone.2, check: duplicated == $wrong}
  - {who: phone.3, check: duplicated == $wrong}
  - {who: phone.4, check: duplicated == $wrong}
  - {who: phone.5, check: duplicated == $wrong}
