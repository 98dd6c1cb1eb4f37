name: A message that comes back after 20 minutes is not taken for a new one
description: >
  After meshtastic/firmware #8790, where a short history of ids had rolled over. A wanderer leaves with the first
  broadcast, and another brings it back. Try --set defect=short_memory or accept_own.
protocol: bridgefy
duration: 25m
params: {defect: none}

nodes:
  home: {role: phone, count: 2, place: {line: 10}, defects: [$defect], options: &short {track_list_limit: 1}}
  out: {role: phone, place: [5, 5], move: {model: waypoints, points: [[800, 5]], start: 1m}, options: *short}
  back: {role: phone, place: [800, 0], move: {model: waypoints, points: [[5, 0]], start: 11m}, options: *short}

timeline:
  - {who: [home, out, back], do: start}
  - {at: 10s, who: home.0, do: send, mode: broadcast, data: first}
  - {at: 3m, every: 20s, times: 40, who: home.1, do: send, mode: broadcast, data: chatter $n}

expect:
  - {who: home.0, event: message, where: {data: first}, count: 0}
  - {who: [home.1, out, back], event: message, where: {data: first}, count: 1}
  - {who: home, between: [20m, 25m], check: drops.duplicate >= 1}
