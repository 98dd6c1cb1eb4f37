name: The cache stands in for the server, until its entry expires
protocol: convertigo
duration: 10m
params: {defect: none}

nodes:
  hub: {role: server, options: {sequences: {prices: {reply: {item: "{item}", cents: 250}, delay: 80ms}}}}
  device: {role: client, link: lte, defects: [$defect], options: {timeout: 10s}}

timeline:
  - {at: 1s, every: 1m, times: 8, who: device, do: call, requestable: .prices, params: {item: milk},
     cache: {priority: server, ttl: 200s}}
  - {at: 90s, who: device, do: offline, for: 5m}

expect:
  # The entry is from 61 s, so it answers at 2, 3 and 4 minutes and not at 5 or 6.
  - {who: device, event: reply, where: {source: cache, data.cents: 250}, count: 3}
  - {who: device, event: error, count: 2}
  - {who: device, event: reply, where: {source: server}, count: 3}
