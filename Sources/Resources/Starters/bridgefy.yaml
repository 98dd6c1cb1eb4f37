# Run this with `squall run FILE`. `squall explain bridgefy` lists the options, actions and events.
name: A message crosses a chain of phones once its gap closes
protocol: bridgefy
duration: 3m

nodes:
  phone: {role: phone, count: 5, place: {line: 25}}

timeline:
  - {at: 0s, who: phone, do: start}
  - {at: 10s, who: phone.2, do: crash, for: 1m}
  - {at: 20s, who: phone.0, do: send, mode: mesh, to: phone.4, data: Meet at the gate}

expect:
  - {at: 1m, check: delivered == 0}
  - {who: phone.4, event: message, where: {hops: 4}, count: 1}
