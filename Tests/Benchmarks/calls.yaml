name: Ten thousand clients make ten calls each
protocol: databridges
duration: $(11 + calls)s
params: {clients: 10000, calls: 10, delay: 0s}
nodes:
  hub: {role: router}
  worker: {role: backend, count: 4, options: {rpc: {math: {add: {reply: "3", delay: $delay}}}}}
  app: {role: client, count: $clients, link: {latency: 10ms}}
timeline:
  - {at: 0s, over: 5s, who: app, do: connect}
  - {at: 10s, over: 500ms, every: 1s, times: $calls, who: app, do: call, server: math, function: add, data: "[1,2]"}
expect:
  - calls.ok == $(clients * calls)
