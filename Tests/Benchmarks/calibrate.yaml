name: One feed's client events reach some viewers
protocol: eventflit
duration: $(length + 2s)
params: {rate: 10, viewers: 8, length: 8s}

nodes:
  hub: {role: server, options: {dialect: pusher, client_event_limit: 100000}}
  feed: {role: client, options: &signed {auth_method: inline}}
  viewer: {role: client, count: $viewers, options: *signed}

timeline:
  - {who: [feed, viewer], do: connect}
  - {who: [feed, viewer], do: subscribe, channel: private-prices}
  - {at: 1s, until: $(length + 1s), rate: $rate/s, who: feed, do: publish, channel: private-prices, event: client-price, size: 200B}

expect:
  - latency.p50 < 200ms
