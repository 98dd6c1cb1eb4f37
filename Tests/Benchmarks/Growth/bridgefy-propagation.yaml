# Messages that leave a store by its propagation limit.
protocol: bridgefy
duration: 1h
params: {N: 6000}
world: {range: 30, radio: ideal}
nodes:
  phone: {role: phone, count: 3, place: {line: 20}, options: {store: $(N + 1), maximum_propagation: 1}}
timeline:
  - {who: phone, do: start}
  - {at: 1s, every: 10ms, times: $N, who: phone.0, do: send, mode: broadcast, size: 20B}
expect:
  - drops.propagation == $(2 * N)
