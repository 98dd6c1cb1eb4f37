name: A courier with a full store gives up its oldest messages
protocol: bridgefy
duration: 10m
params: {store: 20}

nodes:
  camp: {role: phone, place: [0, 0]}
  town: {role: phone, place: [300, 0]}
  courier: {role: phone, place: [10, 0], move: {model: waypoints, points: [[290, 0]], start: 2m}, options: {store: $store}}

timeline:
  - {who: [camp, town, courier], do: start}
  - {at: 10s, every: 1s, times: 50, who: camp, do: send, mode: mesh, to: town, data: $n}

expect:
  - delivered == $store
  - {who: courier, check: drops.store == $(50 - store)}
  - {who: town, event: message, where: {data: "< $(50 - store)"}, count: 0}
