# Pairs of phones that are all in range, by flood: 100 phones, and then 316.
protocol: bridgefy
duration: 1m
params: {N: 1}
world: {size: 10, range: 30, radio: ideal}
nodes:
  phone: {role: phone, count: $(76 + 24 * N), options: {routing: flood, maximum_propagation: 1000}}
timeline:
  - {who: phone, do: start}
  - {at: 1s, every: 1s, times: 3, who: phone.0, do: send, mode: broadcast, size: 20B}
  - {at: 30s, who: phone, do: stop}
expect:
  - links > $(4900 * N)
  - delivered == $(3 * (75 + 24 * N))
