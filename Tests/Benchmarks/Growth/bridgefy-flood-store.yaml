# Stored messages that one phone hands to a line of others as they start, by flood.
protocol: bridgefy
duration: 1h
params: {N: 3000}
world: {range: 30, radio: ideal}
nodes:
  phone: {role: phone, count: 5, place: {line: 20}, options: {routing: flood, store: $N}}
timeline:
  - {who: phone.0, do: start}
  - {at: 1s, every: 10ms, times: $N, who: phone.0, do: send, mode: broadcast, size: 20B}
  - {at: 30m, over: 1m, who: phone.1-4, do: start}
expect:
  - delivered == $(4 * N)
