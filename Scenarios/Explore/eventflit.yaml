name: A team's chat goes on through whatever happens
description: Users sign in, meet in a room, type, and get news and pushes. Some builds of the application have mistakes.
protocol: eventflit
duration: 4m
tags: [explore]
params: {server_defect: none, client_defect: none}

nodes:
  hub: {role: server, defects: [$server_defect],
        options: {dialect: pusher, activity_timeout: 30s, pong_timeout: 10s, max_event_size: 1KiB, client_event_limit: 3,
                  subscription_counts: true, webhooks: true, backends: api}}
  api: {role: backend, options: {request_timeout: 10s}}
  push: {role: gateway}
  # Ann has two tabs, which leave the pinging to the server.
  tab: {role: client, count: 2, link: wifi, defects: [$client_defect],
        options: {<<: &app {backends: api, auth_timeout: 10s, pong_timeout: 10s, max_reconnect_gap: 10s},
                  user_id: ann, watchlist: [bob], activity_timeout: 45s}}
  phone: {role: client, link: lte, defects: [$client_defect], options: {<<: *app, user_id: bob, activity_timeout: 20s}}
  # These three were left with the credentials of another environment.
  old_key: {role: client, link: wifi, defects: [$client_defect], options: {<<: *app, key: staging}}
  old_secret: {role: client, link: wifi, defects: [$client_defect],
               options: {<<: *app, auth_method: inline, secret: staging}}
  old_job: {role: backend, options: {secret: staging}}

groups: {user: [tab, phone]}

timeline:
  - {who: user, do: connect}
  - {who: user, do: sign_in}
  - {who: user, do: subscribe, channel: presence-room}
  - {who: user, do: subscribe, channel: cache-news}
  # Each screen asks for what it needs, and the SDK leaves a signature that failed to the application.
  - {when: {event: connection_established}, who: phone, do: subscribe, channel: cache-news}
  - {when: {event: subscription_error}, after: 5s, who: user, do: subscribe, channel: $event.channel}
  - {when: {event: error, where: {code: [refused, reset, closed, timed_out]}}, after: 5s, who: user, do: sign_in}
  - {at: 5s, every: 50s, for: 25s, until: 2m, who: 1 of user, do: subscribe, channel: private-orders}
  - {at: 5s, rate: 2/m, until: 2m, who: user, do: publish, channel: presence-room, event: client-typing, data: word $n}
  - {at: 10s, every: 20s, until: 2m, who: api, do: publish, channel: [cache-news, private-orders], event: update, size: 40B}
  - {when: {who: phone, event: connection_established}, after: 2s, who: api, do: publish, channel: presence-room,
     event: welcome, data: visit $n, socket_id: $event.socket_id}
  - {at: 40s, who: api, do: send_to_user, user_id: bob, event: mention, data: Lunch?}
  - {who: phone, do: register, token: a1b2}
  - {who: phone, do: subscribe_interest, interest: mentions}
  - {at: 40s, who: api, do: notify, interests: mentions, data: Lunch?}
  # Ann closes one tab now and then, and reloads the other. The server sheds load, and ends Bob's session.
  - {who: tab.1, do: churn, stay: 1m, away: 5s, until: 2m}
  - {at: 30s, who: tab.0, do: disconnect}
  - {at: 30s, who: tab.0, do: connect}
  - {at: 70s, who: hub, do: close_sockets, code: 4100}
  - {at: 100s, who: api, do: terminate_connections, user_id: bob}
  - {when: {event: state, where: {from: connected, to: disconnected}}, after: 8s, who: phone, do: connect}
  - {for: 130s, who: [old_key, old_secret], do: connect}
  - {at: 20s, for: 20s, who: old_secret, do: subscribe, channel: private-orders}
  - {at: 50s, who: old_secret, do: sign_in}
  - {at: 20s, who: old_job, do: publish, channel: cache-news, event: update, data: stale}
  # All is quiet again.
  - {at: 200s, who: api, do: publish_batch,
     events: [{channel: cache-news, name: digest, data: one}, {channel: presence-room, name: digest, data: two}]}
  - {at: 205s, who: api, do: get_channel, channel: presence-room, info: user_count}
  - {at: 210s, who: api, do: publish, channel: cache-news, event: photo, size: 2KiB}
  - {at: 220s, every: 1ms, times: 8, who: phone, do: publish, channel: presence-room, event: client-cursor, data: x $n}
  - {at: 230s, who: phone, do: unsubscribe, channel: presence-room}

chaos: {settle: 2m}

expect:
  - {who: user, check: connected == 3}
  - {who: user, check: rosters.wrong == 0}
  - {who: user, event: message, where: {name: digest}, count: 2}
  - {who: user, event: message, where: {name: photo}, count: 0}
  - {who: api, event: reply, where: {data.user_count: 2}, count: 1}
  - {who: phone, event: error, where: {code: 4301}, between: [220s, 230s]}
