name: A stuck callee fills its queue, resets it and recovers
description: >
  For ten seconds the worker's function never answers. Its queue fills, the router refuses further calls at once, and
  the worker is told. When it is well again it resets the queue, and calls succeed as before.
protocol: databridges
duration: 60s
tags: [rpc]
params: {defect: none}

nodes:
  hub: {role: router, options: {callee_queue: 20}}
  worker: {role: backend, link: lan, defects: [$defect], options: {rpc: {orders: {place: {reply: ok, delay: 50ms}}}}}
  shop: {role: client, count: 10, link: wifi}

timeline:
  - {who: shop, do: connect}
  - {at: 5s, over: 1s, every: 1s, times: 40, who: shop, do: call, server: orders, function: place, ttl: 30s}
  - {at: 15s, who: worker, do: unregfn, server: orders, function: place}
  - {at: 25s, who: worker, do: regfn, server: orders, function: place, reply: ok, delay: 50ms}
  - {at: 25s, who: worker, do: resetqueue}

expect:
  - {between: [5s, 14s], check: calls.failed == 0}
  - {between: [15s, 24s], check: calls.ok == 0}
  - {between: [26s, 45s], check: calls.failed == 0}
  - {who: worker, event: rpc_callee_queue_exceeded, count: ">= 75"}
  - {who: shop, event: error, where: {code: RE_28710}, count: 2}
  - {who: shop, event: error, where: {code: RESPONSE_TIMEOUT}, count: 0}
