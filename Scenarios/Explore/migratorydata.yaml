name: Quotes and chat go on through whatever happens
description: A feed and some apps use five members, several of which may fail together. Some clients make mistakes.
protocol: migratorydata
duration: 200s
tags: [explore]
params: {server_defect: none, client_defect: none}

nodes:
  hub:
    role: server
    count: 5
    link: {latency: $(1 + index)ms}
    defects: [$server_defect]
    options: {delivery: guaranteed, subject_groups: 2, member_timeout: 12s, max_cached_messages_per_subject: 4,
              max_message_size: 1kB, entitlement: jwt, keep_alive: 10s}
  feed:
    role: client
    link: lan
    defects: [$client_defect]
    options: &client
      jwt: {all: [/quotes, /chat, /news]}
      quick_reconnect_max_retries: 2
      quick_reconnect_initial_delay: 2s
      reconnect_time_interval: 3s
      reconnect_max_delay: 12s
  app: {role: client, count: 3, link: lte, defects: [$client_defect], options: *client}
  browser: {role: client, link: wifi, defects: [$client_defect],
            options: {<<: *client, transport: http, jwt: {sub: /quotes, expires_in: 100s}}}
  guest: {role: client, link: lte, defects: [$client_defect],
          options: {<<: *client, jwt: &trial {sub: /news, expires_in: 26s, renew: false}}}
  rider: {role: client, link: lte, defects: [$client_defect], options: *client}

timeline:
  - {who: [feed, app, browser], do: connect}
  - {who: [feed, app, browser], do: subscribe, subject: [/quotes, /chat]}
  - {at: 2s, every: 5s, who: feed, do: publish, subject: /quotes, data: quote $n}
  - {at: 15s, who: feed, do: publish, subject: /chat, data: welcome}
  - {at: 2s, rate: 3/m, until: 90s, who: [app, browser], do: publish, subject: /chat, size: 300B, compressed: true,
     retained: false}
  - {at: 2s, rate: 1/m, until: 90s, who: app, do: publish, subject: /chat, size: 10B, qos: standard, retained: false}
  - {at: 2s, rate: 1/m, until: 70s, who: 1 of app, do: pause, for: 25s}
  # The data centre has a power cut, and later the rider's train enters a tunnel.
  - {at: 10s, who: hub, do: restart}
  - {at: 30s, who: rider, do: connect}
  - {at: 32s, who: rider, do: offline, for: 45s}
  # Mistakes: a message that is too large, and a guest who fidgets and never renews a token.
  - {at: 30s, every: 1m, who: feed, do: publish, subject: /quotes, size: 2kB}
  - {rate: 2/m, until: 90s, who: guest, do: connect, for: $(100 + n * 4000)ms}
  - {rate: 1/m, until: 90s, who: guest, do: pause}
  - {at: 160s, who: guest, do: disconnect}
  - {at: 165s, who: guest, do: set_jwt, jwt: *trial}
  - {at: 165s, who: guest, do: connect, for: 30s}
  # All is quiet again: latecomers ask for the news, and an app is put away for a moment.
  - {at: 180s, every: 1s, times: 3, who: feed, do: publish, subject: /news, data: news $n}
  - {at: 185s, who: app.0, do: subscribe, subject: /news}
  - {at: 185s, who: app.1, do: subscribe, subject: /news, history: 2}
  - {at: 185s, who: app.2, do: pause, for: 10s}
  - {at: 185s, who: app.0, do: unsubscribe, subject: /quotes}

chaos: {who: [hub, feed, app, browser, guest], at_once: 4, rate: 10/m, for: 45s, settle: 110s}

expect:
  - {who: [feed, app, browser], between: [175s, 185s], check: connected == 5}
  - {who: [app, browser], between: [180s, 200s], check: missed == 0}
  - {who: app.0, event: message, where: {subject: /news}, field: data, sequence: [news 2]}
  - {who: app.1, event: message, where: {subject: /news}, field: data, sequence: [news 1, news 2]}
  - {who: app.0, between: [186s, 200s], event: received, where: {channel: /quotes}, count: 0}
  - {who: guest, between: [165s, 200s], event: status, where: {code: TOKEN_EXPIRED}}
  - {who: guest, between: [165s, 200s], event: received, where: {type: ping}}
  - {who: rider, event: state, where: {to: reconnecting}}
