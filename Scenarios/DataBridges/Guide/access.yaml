name: Tokens, key rights and limits refuse channels and RPC servers
protocol: databridges
duration: 20s

nodes:
  hub: {role: router, options: {max_channels: 3, keys: {reader: {publish: false, rpc: false}}}}
  api: {role: backend, options: {rpc: {"pvt:calc": {add: {reply: "3"}}}}}
  forger: {role: client, options: {access_token: forged}}
  refuser: {role: client, options: {access_token: refused}}
  blank: {role: client, options: {access_token: empty}}
  reader: {role: client, options: {key: reader}}
  hoarder: {role: client}
  fickle: {role: client, options: {access_token: ask, min_reconnection_delay: 1s}}

groups:
  clients: [forger, refuser, blank, reader, hoarder, fickle]

timeline:
  - {who: clients, do: connect}
  - {at: 1s, who: [forger, refuser, hoarder, fickle], do: subscribe, channel: "pvt:a"}
  - {at: 1s, who: [forger, refuser, hoarder, fickle], do: connect_channel, channel: "sys:b"}
  - {at: 1s, who: [forger, refuser, hoarder, blank], do: rpc_connect, server: "pvt:calc"}
  - {at: 2s, who: [hoarder, reader], do: subscribe, channel: news}
  - {at: 2s, who: [hoarder, reader], do: connect_channel, channel: inbox}
  - {at: 2s, who: [hoarder, reader], do: rpc_connect, server: other}
  - {at: 3s, who: [hoarder, forger], do: call, server: "pvt:calc", function: add}
  - {at: 4s, who: hub, do: edit_key, key: app-key, rpc: false}
  - {at: 5s, who: hoarder, do: call, server: "pvt:calc", function: add}
  # Tokens for the first session, and none for the second.
  - {at: 2s, who: fickle, do: give_token, target: "pvt:a"}
  - {at: 2s, who: fickle, do: give_token, target: "sys:b"}
  - {at: 6s, who: fickle, do: reset}
  - {at: 8s, who: fickle, do: give_token, target: "pvt:a", with: refused}
  - {at: 8s, who: fickle, do: give_token, target: "sys:b", token: not-a-token}

expect:
  - {who: forger, event: error, where: {code: ERR_ACCESS_DENIED}, field: source,
     sequence: [DBNET_CHANNEL_SUBSCRIBE, DBNET_CHANNEL_CONNECT, DBNET_RPC_CONNECT, DBNET_RPC_CALL]}
  - {who: refuser, event: error, field: code, sequence: [ACCESS_TOKEN, ACCESS_TOKEN, ACCESS_DENIED]}
  - {who: blank, event: rpc_server_connect_fail, field: code, sequence: [ACCESS_TOKEN_FAIL]}
  - {who: reader, event: error, where: {code: ERR_ACCESS_DENIED}, field: channel, sequence: [inbox, other]}
  - {who: hoarder, event: error, field: code, sequence: [ERR_FAIL_ERROR, ERR_FAIL_ERROR, ERR_FAIL_ERROR, AD_48621]}
  - {who: hoarder, event: reply, field: data, sequence: [3]}
  - {who: fickle, event: access_token, field: action,
     sequence: [channel.subscribe, channel.connect, channel.subscribe, channel.connect]}
  - {who: fickle, event: resubscribe_fail, field: code, sequence: [ACCESS_TOKEN]}
  - {who: fickle, event: reconnect_fail, field: code, sequence: [ERR_ACCESS_DENIED]}
