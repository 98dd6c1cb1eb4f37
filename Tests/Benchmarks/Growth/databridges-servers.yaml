# The RPC servers and functions of one backend, which it registers, serves and gives up.
protocol: databridges
duration: 70s
params: {N: 1000}
nodes:
  hub: {role: router, options: {max_channels: $(N + 1)}}
  worker: {role: backend}
  app: {role: client, link: lan}
timeline:
  - {who: app, do: connect}
  - {at: 2s, burst: $N, who: worker, do: regfn, server: s-$n, function: f, echo: true}
  - {at: 3s, every: 1ms, times: $N, who: worker, do: register, server: s-$n}
  - {at: 20s, every: 1ms, times: $N, who: app, do: call, server: s-$n, function: f, data: x}
  - {at: 40s, every: 1ms, times: $N, who: worker, do: unregister, server: s-$n}
expect:
  - calls.ok == $N
  - {who: worker, event: rpc_server_unregistration_success, count: $N}
