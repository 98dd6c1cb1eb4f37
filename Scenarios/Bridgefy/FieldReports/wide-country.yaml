name: Area, numbers, path loss and obstacles are all inputs
description: >
  After meshtastic/Meshtasticator #25. Radios that carry 2 km, on a square of 25 km with a ridge across it. Only the pass
  joins the two sides. With --set ridge=25000 there is none.
protocol: bridgefy
duration: 1m
params: {radios: 500, ridge: 20000}
world:
  size: [25000, 25000]
  radio: ideal
  path_loss: {reference: -32dBm, threshold: -124dBm, exponent: 2.8, shadowing: 3dB}
  walls: [{from: [12500, 0], to: [12500, $ridge], loss: 60dB}]

nodes:
  west: {role: phone, count: $radios, place: {random: [[0, 0], [12400, 25000]]}}
  east: {role: phone, count: $radios, place: {random: [[12600, 0], [25000, 25000]]}}
  base: {role: phone, place: [11000, 2000]}

timeline:
  - {who: [west, east, base], do: start}
  - {at: 1s, who: base, do: send, mode: broadcast, data: Hello}

expect:
  - {who: east, check: delivery_ratio > 95%}
  - {who: east, event: message, where: {hops: "< 6"}, count: 0}
