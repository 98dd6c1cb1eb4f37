name: Calls end with a reply, an exception, a router's code or their ttl
protocol: databridges
duration: 30s
params: {defect: none}

nodes:
  hub: {role: router, options: {callee_queue: 3, caller_queue: 2}}
  api:
    role: backend
    defects: [$defect]
    options:
      rpc:
        calc:
          echo: {echo: true}
          count: {parts: [one, two], gap: 100ms, reply: three}
          refuse: {exception: NOPE, message: as asked}
          slow: {reply: late, delay: 2s, tracker: true}
  app: {role: client, defects: [$defect], options: {min_reconnection_delay: 1s}}
  rival: {role: client}

timeline:
  - {who: app, do: rpc_connect, server: calc}
  - {who: app, do: call, server: calc, function: echo}
  - {who: [app, rival], do: connect}
  - {at: 1s, who: app, do: rpc_connect, server: "sys:dbridges"}
  - {at: 1s, who: app, do: call, server: calc, function: echo, data: {a: 1}}
  - {at: 2s, who: app, do: call, server: calc, function: count}
  - {at: 3s, who: app, do: call, server: calc, function: refuse}
  - {at: 4s, who: app, do: call, server: calc, function: slow, ttl: 1s}
  - {at: 7s, every: 1ms, times: 3, who: app, do: call, server: calc, function: slow}
  - {at: 8s, every: 1ms, times: 2, who: rival, do: call, server: calc, function: slow}
  - {at: 11s, who: app, do: call, server: calc, function: slow}
  - {at: 12s, who: api, do: resetqueue}
  - {at: 13s, for: 2s, who: api, do: unregister, server: calc}
  - {at: 14s, who: app, do: call, server: calc, function: echo}
  - {at: 16s, who: app, do: get_name, server: calc}
  - {at: 16s, every: 1500ms, times: 2, who: app, do: is_online, server: calc}
  - {at: 17s, who: app, do: reset}
  - {at: 20s, who: app, do: rttping}

expect:
  - {who: app, event: reply, field: data, sequence: ['{"a":1}', three, late, late, calc, true, false]}
  - {who: app, event: part, field: data, sequence: [one, two]}
  - who: app
    event: error
    field: code
    sequence: [NETWORK_DISCONNECTED, NETWORK_DISCONNECTED, INVALID_SERVERNAME, ERR_NOPE, RESPONSE_TIMEOUT, CLR_QX_39305,
               RE_28710, CLE_NR_10865, NETWORK_DISCONNECTED]
  - {who: app, event: error, where: {source: DBRPCCALLEE_RPC_CALL, function: refuse, message: as asked}}
  - {who: app, event: rpc_server_online, count: 2}
  - {who: app, event: rpc_server_offline, count: 1}
  - {who: rival, event: error, field: code, sequence: [CLE_QX_41074]}
  - {who: api, event: rpc_callee_queue_exceeded, where: {server: calc}, count: 1}
  - {who: api, event: rpc_response_tracker, field: code, sequence: [RE_18326]}
  - {who: api, event: rpc_server_registration_success, count: 2}
  - {who: api, event: rpc_server_unregistration_success, count: 1}
