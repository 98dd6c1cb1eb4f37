name: A short drop delays messages and a long one loses them
description: >
  Riders lose the network for ten seconds: their sockets survive and TCP delivers the backlog. Those in
  the tunnel are gone for three minutes and are not told. Their pings go unanswered, so they give up the
  socket, keep trying, and are back soon after the network is.
protocol: eventflit
duration: 6m
tags: [network]

nodes:
  hub: {role: server, options: {activity_timeout: 45s}}
  api: {role: backend}
  phone: {role: client, count: 100, link: lte, options: {max_reconnect_gap: 20s}}

groups:
  tunnel: 20% of phone
  riders: phone except tunnel

timeline:
  - {at: 0s, over: 2s, who: phone, do: connect}
  - {at: 5s, who: phone, do: subscribe, channel: departures}
  - {at: 10s, every: 2s, until: 350s, who: api, do: publish, channel: departures, event: update, data: {train: $n}}
  - {at: 31s, who: riders, do: offline, for: 10s}
  - {at: 31s, who: tunnel, do: offline, for: 3m}

expect:
  - {who: riders, check: missed == 0}
  - {who: riders, check: latency.max > 9s}
  - {who: riders, between: [10s, 6m], check: connected == 80}
  - {who: tunnel, at: 110s, check: connected == 0}
  - {who: tunnel, check: missed > 0}
  - {who: tunnel, between: [260s, 6m], check: missed == 0}
  - reordered == 0
