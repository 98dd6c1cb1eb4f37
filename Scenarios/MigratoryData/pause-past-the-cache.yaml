name: A short pause ends in DATA_SYNC, and one that outlasts the cache in DATA_RESYNC
protocol: migratorydata
duration: 5m
params: {defect: none, client_defect: none}

nodes:
  hub: {role: server, count: 3, link: lan, defects: [$defect], options: {delivery: guaranteed}}
  feed: {role: client, link: lan}
  napper: {role: client, link: lte, defects: [$client_defect]}
  sleeper: {role: client, link: lte, defects: [$client_defect]}

timeline:
  - {who: [napper, sleeper], do: subscribe, subject: /score}
  - {who: [feed, napper, sleeper], do: connect}
  - {at: 5s, every: 5s, until: 290s, who: feed, do: publish, subject: /score, data: $n}
  - {at: 22s, who: napper, do: pause, for: 2m}
  - {at: 22s, who: sleeper, do: pause, for: 4m}

expect:
  - {who: napper, check: missed == 0}
  - {who: napper, event: message, where: {type: RECOVERED}, count: 24}
  - {who: napper, event: status, where: {code: [DATA_SYNC, DATA_RESYNC]}, field: code, sequence: [DATA_SYNC]}
  - {who: sleeper, check: missed == 47}
  - {who: sleeper, event: message, where: {type: SNAPSHOT}, field: data, sequence: [51]}
  - {who: sleeper, event: status, where: {code: [DATA_SYNC, DATA_RESYNC]}, field: code, sequence: [DATA_RESYNC]}
