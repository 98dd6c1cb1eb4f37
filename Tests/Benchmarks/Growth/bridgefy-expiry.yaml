# Stored messages, each of which ends at a time of its own.
protocol: bridgefy
duration: 1h
params: {N: 4000}
world: {range: 30, radio: ideal}
nodes:
  phone: {role: phone, count: 4, place: {line: 20}, options: {store: $N, ttl: 20m}}
timeline:
  - {who: phone, do: start}
  - {at: 1s, every: 10ms, times: $N, who: phone.0, do: send, mode: broadcast, size: 20B}
expect:
  - drops.ttl == $(4 * N)
