# PRoPHET's news among phones that are all in range, which grows with their cube: 40 phones, and then 85.
protocol: bridgefy
duration: 2m
params: {N: 1}
world: {size: 10, range: 30, radio: ideal}
nodes:
  phone: {role: phone, count: $(35 + 5 * N), options: {routing: prophet}}
timeline:
  - {over: 1m, who: phone, do: start}
  - {at: 10s, who: phone.0, do: send, mode: mesh, to: phone.39, size: 20B}
expect:
  - delivered == 1
