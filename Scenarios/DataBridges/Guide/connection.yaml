name: The connection goes through its states, and says what is wrong with its options
protocol: databridges
duration: 60s

nodes:
  hub: {role: router}
  app: {role: client, link: {latency: 15ms}, options: {min_reconnection_delay: 1s, max_reconnection_retries: 2}}
  nowhere: {role: client, options: {auth_url: ""}}
  keyless: {role: client, options: {key: ""}}
  stranger: {role: client, options: {key: other-key}}
  hollow: {role: client, options: {cf_enable: true}}

timeline:
  - {who: app, do: rttping}
  - {who: [app, nowhere, keyless, stranger, hollow], do: connect}
  - {at: 2s, who: app, do: rttping}
  - {at: 3s, who: app, do: connection_state}
  - {at: 5s, who: hub, do: reconnect_sessions}
  - {at: 10s, who: hub, do: disconnect_sessions}
  - {at: 15s, for: 1s, who: app, do: disconnect}
  - {at: 20s, who: hub, do: crash}

expect:
  - who: app
    event: state
    field: to
    sequence: [connecting, connected, connection_break, reconnecting, reconnected, connect_error, reconnecting,
               reconnected, disconnected, connecting, connected, connection_break, reconnecting, reconnect_error,
               reconnecting, reconnect_error, reconnect_failed, disconnected]
  - who: app
    event: error
    field: code
    sequence: [NETWORK_DISCONNECTED, RECONNECT_REQUEST, DISCONNECT_REQUEST, NETWORK_DISCONNECTED, NETWORK_DISCONNECTED,
               NETWORK_DISCONNECTED, RECONNECT_ATTEMPT_EXCEEDED]
  - {who: app, event: session, count: 4}
  - {who: app, event: rttpong, field: ms, sequence: [30]}
  - {who: app, event: reply, where: {data.state: connected, data.isconnected: true, data.rttms: 30,
                                     data.reconnect_attempt: 0, data.sessionid: "!= null"}}
  - {who: nowhere, event: error, field: code, sequence: [INVALID_URL]}
  - {who: keyless, event: error, field: code, sequence: [INVALID_AUTH_PARAM]}
  - {who: hollow, event: error, field: code, sequence: [INVALID_CLIENTFUNCTION]}
  - {who: stranger, event: error, field: code, sequence: [HTTP_401]}
  - {who: stranger, event: state, field: to, sequence: [connecting, connect_error, disconnected]}
