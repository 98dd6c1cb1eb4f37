# Stored messages that a carrier takes on to their addressee, by spray_and_wait.
protocol: bridgefy
duration: 1h
params: {N: 5000}
world: {range: 30, radio: ideal}
nodes:
  phone: {role: phone, count: 3, place: {line: 20}, options: {routing: spray_and_wait, store: $N}}
timeline:
  - {who: phone.0, do: start}
  - {at: 1s, every: 10ms, times: $N, who: phone.0, do: send, mode: mesh, to: phone.2, size: 20B}
  - {at: 20m, who: phone.1-2, do: start}
  - {at: 21m, who: phone.0, do: stop}
  - {at: 22m, who: phone.0, do: start}
expect:
  - delivered == $N
