# The backends that share one RPC server, and the calls that find all of their queues full.
protocol: databridges
duration: 20s
params: {N: 1000}
nodes:
  hub: {role: router, options: {callee_queue: 1}}
  worker: {role: backend, count: $N, options: {rpc: {math: {add: {reply: "3", delay: 8s}}}}}
  app: {role: client, link: lan}
timeline:
  - {who: app, do: connect}
  - {at: 5s, every: 100us, times: $(5 * N), who: app, do: call, server: math, function: add}
expect:
  - calls.ok == $N
  - {who: app, event: error, where: {code: CLE_QX_41074}, count: $(4 * N)}
