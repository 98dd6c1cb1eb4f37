name: The cores that an audience needs
protocol: eventflit
duration: 32s
params: {cores: 1, viewers: 100}

nodes:
  hub:
    role: server
    options: {dialect: pusher, client_event_limit: 100000}
    # As `squall calibrate` printed them, but for the cores.
    cpu: {cores: $cores, per_message: 5.78ms, per_send: 420us}
    link: {latency: 309us}
  feed: {role: client, options: &signed {auth_method: inline}}
  viewer: {role: client, count: $viewers, options: *signed}

timeline:
  - {who: [feed, viewer], do: connect}
  - {who: [feed, viewer], do: subscribe, channel: private-prices}
  - {at: 10s, until: 30s, rate: 2/s, who: feed, do: publish, channel: private-prices, event: client-price, size: 200B}

expect:
  - latency.p99 < 100ms
  - {who: hub, between: [10s, 30s], check: cpu.utilization < 70%}
  - missed == 0

sweep:
  vary:
    viewers: [100, 200, 400]
    cores: [1, 2, 4, 8]
  seeds: 5
