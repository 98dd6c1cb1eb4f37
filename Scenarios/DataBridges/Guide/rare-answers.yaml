name: A library passes on the answers that Squall's own router never gives
protocol: databridges
duration: 20s

nodes:
  hub: {role: peer}
  app: {role: client, options: {routers: hub, cf: {}}}

timeline:
  - {who: app, do: connect}
  - {at: 1s, who: app, do: subscribe, channel: news}
  - {at: 1s, who: app, do: connect_channel, channel: inbox}
  - {at: 2s, every: 1s, times: 2, who: app, do: unsubscribe, channel: news}
  - {at: 4s, every: 1s, times: 2, who: app, do: disconnect_channel, channel: inbox}
  - {at: 6s, every: 1s, times: 3, who: app, do: call, server: calc, function: add}

  - {who: hub, do: accept, socket: login, upgrade: false}
  - {who: hub, do: respond, socket: login, data: {secured: false, wsip: <wsip>, wsport: <wsport>, sessionkey: key}}
  - {who: hub, do: accept}
  - {who: hub, do: send, data: '0{"sid":"1","upgrades":[],"pingInterval":25000,"pingTimeout":20000}'}
  - {who: hub, do: send, message: {type: system, subject: "connection:success", payload: session}}
  - {who: hub, do: expect, message: {type: subscribe}, keep: {sid: sid}}
  - {who: hub, do: send, message: {type: subscribe, subject: success, sid: <sid>}}
  - {who: hub, do: expect, message: {type: connect}, keep: {sid: sid}}
  - {who: hub, do: send, message: {type: connect, subject: success, sid: <sid>}}
  - {who: hub, do: expect, message: {type: leave}, keep: {sid: sid}}
  - {who: hub, do: send, message: {type: leave, subject: fail_error, sid: <sid>}}
  - {who: hub, do: expect, message: {type: leave}, keep: {sid: sid}}
  - {who: hub, do: send, message: {type: leave, subject: access_denied, sid: <sid>}}
  - {who: hub, do: expect, message: {type: leave}, keep: {sid: sid}}
  - {who: hub, do: send, message: {type: leave, subject: fail_error, sid: <sid>}}
  - {who: hub, do: expect, message: {type: leave}, keep: {sid: sid}}
  - {who: hub, do: send, message: {type: leave, subject: access_denied, sid: <sid>}}
  - {who: hub, do: expect, message: {type: rpc_connect}, keep: {sid: sid}}
  - {who: hub, do: send, message: {type: rpc_connect, subject: success, sid: <sid>}}
  - {who: hub, do: expect, message: {type: rpc_call}, keep: {sid: sid}}
  - {who: hub, do: send, message: {type: rpc_response, rspend: true, rsub: CLE_NR_30391, sid: <sid>}}
  - {who: hub, do: expect, message: {type: rpc_call}, keep: {sid: sid}}
  - {who: hub, do: send, message: {type: rpc_response, rspend: true, rsub: CLE_QX_49467, sid: <sid>}}
  - {who: hub, do: expect, message: {type: rpc_call}, keep: {sid: sid}}
  - {who: hub, do: send, message: {type: rpc_response, rspend: true, rsub: CLR_QX_39824, sid: <sid>}}
  - {who: hub, do: send, message: {type: cf_tracker, sid: "0", subject: r1, rsub: RE_13151}}
  - {who: hub, do: send, message: {type: cf_tracker, sid: "0", subject: r1, rsub: RE_30030}}
  - {who: hub, do: send, message: {type: cf_tracker, sid: "0", subject: r1, rsub: RE_33635}}

expect:
  - {who: app, event: unsubscribe_fail, field: code, sequence: [ERR_FAIL_ERROR, ERR_ACCESS_DENIED]}
  - {who: app, event: disconnect_fail, field: code, sequence: [ERR_FAIL_ERROR, ERR_ACCESS_DENIED]}
  - {who: app, event: error, where: {function: add}, field: code, sequence: [CLE_NR_30391, CLE_QX_49467, CLR_QX_39824]}
  - {who: app, event: cf_response_tracker, field: code, sequence: [RE_13151, RE_30030, RE_33635]}
