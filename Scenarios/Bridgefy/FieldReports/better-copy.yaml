name: A copy that comes later with more hops left is the one that goes on
description: >
  After meshtastic/firmware #7572. The relay first hears the message over a detour, with no hop left, and then from its
  sender. Try --set defect=keep_first_copy.
protocol: bridgefy
duration: 2m
params: {defect: none}

nodes:
  sender: {role: phone, place: [0, 0], options: {hops_limit: 3}}
  detour: {role: phone, count: 2, place: {line: 25, at: [0, 25]}}
  relay: {role: phone, place: [25, 0], defects: [$defect]}
  beyond: {role: phone, count: 2, place: {line: 25, at: [50, 0]}}

timeline:
  - {who: [sender, detour, relay, beyond], do: start}
  - {at: 1ms, who: sender, do: partition, from: relay, for: 1m}
  - {at: 10s, who: sender, do: send, mode: broadcast, data: Hello}

expect:
  - {who: relay, event: message, field: hops, sequence: [3]}
  - {who: beyond, event: message, between: [1m, 2m], count: 1}
  - duplicated == 0
