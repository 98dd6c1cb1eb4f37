# Direct messages that wait for one Bluetooth LE link.
protocol: bridgefy
duration: 1h
params: {N: 5000}
world: {range: 30}
nodes:
  phone: {role: phone, count: 2, place: {line: 20}, options: {user_id: u$index}}
timeline:
  - {who: phone, do: start}
  - {at: 30s, burst: $N, who: phone.0, do: send, mode: p2p, user: u1, size: 20B}
expect:
  - delivered == $N
