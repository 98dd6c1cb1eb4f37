# Run this with `squall run FILE`. `squall explain databridges` lists the options, actions and events.
name: Calls are answered again after a restart
protocol: databridges
duration: 2m
params: {apps: 20}

nodes:
  hub: {role: router}
  worker: {role: backend, options: {rpc: {shop: {price: {reply: "250", delay: 20ms}}}}}
  app: {role: client, count: $apps, link: wifi}

timeline:
  - {at: 0s, over: 5s, who: app, do: connect}
  - {at: 10s, who: app, do: call, server: shop, function: price}
  - {at: 30s, who: hub, do: crash, for: 5s}
  - {at: 110s, who: app, do: call, server: shop, function: price}

expect:
  - {who: app, check: connected == $apps}
  - calls.ok == $(apps * 2)
