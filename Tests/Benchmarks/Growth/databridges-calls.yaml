# The calls that one client has in flight: half are answered late, and half time out.
protocol: databridges
duration: 60s
params: {N: 3000}
nodes:
  hub: {role: router}
  worker: {role: backend, options: {rpc: {math: {slow: {reply: "3", delay: 8s}, stuck: {silent: true}}}}}
  app: {role: client, link: lan}
timeline:
  - {who: app, do: connect}
  - {at: 3s, every: 100us, times: $N, who: app, do: call, server: math, function: slow}
  - {at: 3s, every: 100us, times: $N, who: app, do: call, server: math, function: stuck}
expect:
  - calls.ok == $N
  - {who: app, event: error, where: {code: RESPONSE_TIMEOUT}, count: $N}
