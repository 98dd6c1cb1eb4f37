name: A backend calls a client's functions, which are added, removed and reset
protocol: databridges
duration: 30s

nodes:
  hub: {role: router, options: {cf_queue: 1}}
  api: {role: backend}
  device:
    role: client
    options:
      min_reconnection_delay: 5s
      cf:
        slow: {reply: late, delay: 2s, tracker: true}
        twice: {parts: [working], reply: done, exception: TOO_LATE}
  plain: {role: client}

timeline:
  - {who: device, do: resetqueue}
  - {who: [device, plain], do: connect}
  - {at: 1s, who: api, do: call, to: [device, plain], function: twice}
  - {at: 2s, for: 1s, who: device, do: regfn, function: version, reply: 1.2}
  - {at: 2s, every: 2s, times: 2, who: api, do: call, to: device, function: version, ttl: 1s}
  - {at: 6s, who: device, do: regfn, function: cf.response.tracker, reply: x}
  - {at: 6s, who: device, do: regfn, function: nothing}
  - {at: 6s, who: device, do: unregfn, function: twice}
  - {at: 7s, every: 1ms, times: 2, who: api, do: call, to: device, function: slow, ttl: 1s}
  - {at: 10s, every: 5s, times: 2, who: api, do: call, to: device, function: slow}
  - {at: 11s, who: device, do: resetqueue}
  - {at: 16s, who: device, do: reset}

expect:
  - {who: api, event: reply, field: data, sequence: [done, 1.2]}
  - {who: api, event: part, field: data, sequence: [working]}
  - {who: api, event: error, where: {source: DBNET_CF_CALL}, field: code,
     sequence: [CLE_NR_10464, RESPONSE_TIMEOUT, CLR_QX_38361, RESPONSE_TIMEOUT, RE_26886, RE_26886]}
  - who: device
    event: error
    field: code
    sequence: [NETWORK_DISCONNECTED, RESPONSE_OBJECT_CLOSED, INVALID_FUNCTION_NAME, INVALID_CALLBACK,
               NETWORK_DISCONNECTED, NETWORK_DISCONNECTED]
  - {who: device, event: called, where: {function: slow}, field: id, sequence: [4, 5, 6]}
  - {who: device, event: cf_response_tracker, where: {code: RE_12616}, field: id, sequence: [4]}
  - {who: device, event: cf_callee_queue_exceeded, field: code, sequence: [ERR_CALLEE_QUEUE_EXCEEDED]}
