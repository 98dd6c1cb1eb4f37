# Messages, through stores that hold half of them.
protocol: bridgefy
duration: 1h
params: {N: 4000}
world: {range: 30, radio: ideal}
nodes:
  phone: {role: phone, count: 4, place: {line: 20}, options: {store: $(N // 2)}}
timeline:
  - {who: phone, do: start}
  - {at: 1s, every: 10ms, times: $N, who: phone.0, do: send, mode: broadcast, size: 20B}
expect:
  - delivered == $(3 * N)
  - drops.store == $(2 * N)
