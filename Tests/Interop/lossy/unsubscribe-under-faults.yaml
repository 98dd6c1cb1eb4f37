# Messages cross an unsubscribe on a bad link.
protocol: migratorydata
duration: 2m
nodes:
  hub: {role: server}
  a: {role: client}
  b: {role: client}
timeline:
- who: [a, b]
  do: connect
- do: subscribe
  subject: /b
  who: [a, b]
- {do: publish, subject: /b, who: b, every: 7s, size: 30B}
- do: unsubscribe
  subject: /b
  who: [a, b]
  at: 13s
chaos:
  faults: [offline, partition, degrade, reset, crash]
seed: 902652
