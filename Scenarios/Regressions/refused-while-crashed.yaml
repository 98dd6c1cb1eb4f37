name: A step that a crashed node refuses ends nothing
description: The phone never hears of destroy_session, so it starts again when it is back.
tags: [regression]
protocol: bridgefy
duration: 1m
nodes: {ann: {role: phone}}
timeline:
  - {who: ann, do: start}
  - {at: 1s, for: 3s, who: ann, do: crash}
  - {at: 2s, who: ann, do: destroy_session}
expect:
  - {event: error, where: {code: crashed}, count: 1}
  - {event: did_destroy_session, count: 0}
  - {event: did_start, count: 2}
