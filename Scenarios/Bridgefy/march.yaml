name: A march splits, and each half hears the other's news when they meet again
protocol: bridgefy
duration: 20m

nodes:
  north:
    role: phone
    count: 30
    place: [0, 0]
    move: {model: group, spread: 25, speed: 1, points: [[100, 0], [400, 300], [700, 0], [800, 0]]}
  south:
    role: phone
    count: 30
    place: [0, 0]
    move: {model: group, spread: 25, speed: 1, points: [[100, 0], [400, -300], [700, 0], [800, 0]]}

timeline:
  - {over: 10s, who: [north, south], do: start}
  - {at: 8m, who: north.0, do: send, mode: broadcast, data: The square is blocked}
  - {at: 8m, who: south.0, do: send, mode: broadcast, data: Water at the fountain}

expect:
  - {at: 14m, check: delivered == 58}
  - delivered == 118
  - missed == 0
  - duplicated == 0
