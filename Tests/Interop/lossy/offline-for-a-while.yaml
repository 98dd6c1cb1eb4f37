# A client is offline for 20 s.
protocol: migratorydata
duration: 80s
nodes:
  hub: {role: server, options: {delivery: guaranteed}}
  a: {role: client, count: 2}
timeline:
  - {who: a, do: connect}
  - {who: a, do: subscribe, subject: /a}
  - {at: 19s, every: 3s, who: a, do: publish, subject: /a, size: 30B}
  - {at: 39.6s, for: 20s, who: a.1, do: offline}
