name: Ten thousand clients make ten calls each
protocol: databridges
duration: 30s
params: {clients: 10000, calls: 10}
nodes:
  hub: {role: router}
  worker: {role: backend, count: 4, link: lan, options: {rpc: {math: {add: {reply: "3", delay: 5ms}}}}}
  app: {role: client, count: $clients, link: {latency: 20ms, bandwidth: 10Mbit}}
timeline:
  - {at: 0s, over: 5s, who: app, do: connect}
  - {at: 10s, over: 1s, every: 1s, times: $calls, who: app, do: call, server: math, function: add, data: "[1,2]"}
expect:
  - calls.ok == $(clients * calls)
