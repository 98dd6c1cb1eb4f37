name: Each way to authorize a channel
protocol: eventflit
duration: 10s
tags: [guide]

nodes:
  hub: {role: server}
  api: {role: backend, options: {deny: [private-admin]}}
  guarded: {role: backend, options: {auth_endpoint: /builder, authorization: my-token}}
  endpoint: {role: client, options: {backends: api}}
  builder:
    role: client
    options:
      auth_method: request_builder
      backends: guarded
      auth_endpoint: /builder
      auth_headers: {Authorization: my-token}
      auth_params: {tenant: north}
  stranger: {role: client, options: {backends: guarded}}
  inline: {role: client, options: {auth_method: inline, secret: app-secret}}
  authorizer: {role: client, options: {auth_method: authorizer}}
  provider: {role: client, options: {auth_method: none}}

groups:
  apps: [endpoint, builder, stranger, inline, authorizer, provider]

timeline:
  - {who: apps, do: connect}
  - {at: 1s, who: apps except provider, do: subscribe, channel: private-room}
  - {at: 2s, who: [endpoint, authorizer, provider], do: subscribe, channel: private-admin}

  # The authorizer's application asks its backend for one channel, and refuses the other.
  - when: {who: authorizer, event: authorize, where: {channel: private-room}}
    who: api
    do: authenticate
    socket_id: $event.socket_id
    channel: $event.channel
  - when: {who: api, event: authenticated}
    who: authorizer
    do: authorize
    channel: $event.channel
    socket_id: $event.socket_id
    auth: $event.auth
  - {when: {event: authorize, where: {channel: private-admin}}, who: authorizer, do: authorize, channel: private-admin}

  # This one gets a signature for its socket by itself, and hands it to subscribe.
  - when: {who: provider, event: connection_established}
    who: guarded
    do: authenticate
    socket_id: $event.socket_id
    channel: presence-room
    user_id: pat
  - when: {who: guarded, event: authenticated}
    who: provider
    do: subscribe
    channel: $event.channel
    auth: $event.auth
    channel_data: $event.channel_data

expect:
  - {who: apps except stranger, event: subscription_succeeded, count: 1}
  - {who: [stranger, endpoint], event: subscription_error, field: code, sequence: [403]}
  - {who: authorizer, event: subscription_error, field: code, sequence: [denied]}
  - {who: provider, event: subscription_error, field: code, sequence: [no_auth_method]}
  - {who: provider, event: subscription_succeeded, where: {data.presence.ids.0: pat}}
