name: A shop's apps and workers go on through whatever happens
description: Apps chat, follow prices and call workers, which call them back. Some nodes make mistakes.
protocol: databridges
duration: 170s
tags: [explore]
params: {router_defect: none, client_defect: none, backend_defect: none}

nodes:
  hub: {role: router, defects: [$router_defect], options: {callee_queue: 2, cf_queue: 2, socket_rate_limit: 10,
        ping_timeout: 10s, keys: {read-only: {publish: false, rpc: false}}, max_channels: 5}}
  worker:
    role: backend
    count: 2
    defects: [$backend_defect]
    options:
      <<: &patient {max_reconnection_retries: 100, max_reconnection_delay: 8s, retry_first_login: true}
      rpc: {shop: {search: {parts: [a, b], reply: c, gap: 200ms}, pay: {exception: DECLINED, message: no funds},
                   report: {reply: done, delay: 4s, tracker: true}}}
  app: {role: client, count: 3, link: lte, defects: [$client_defect],
        options: {<<: *patient, engine_io: $(3 + index % 2), cf: {locate: {exception: OFF, delay: 1s}}}}
  guest: {role: client, count: 2, link: wifi, defects: [$client_defect],
          options: {key: read-only, access_token: forged, max_reconnection_retries: $(index * 2), retry_first_login: true}}
  cron: {role: backend, count: 2, link: lte, defects: [$backend_defect], options: {max_reconnection_retries: $(index * 2)}}
  old-worker: {role: backend, defects: [$backend_defect], options: {secret: last-years, max_reconnection_retries: 2}}

timeline:
  - {who: app, do: connect}
  - {who: app, do: subscribe, channel: prices}
  - {who: app, do: subscribe, channel: "prs:lobby"}
  - {who: app, do: subscribe, channel: "sys:audit"}
  - {who: app, do: connect_channel, channel: "pvt:orders"}
  - {who: worker, do: subscribe, channel: "sys:*"}
  - {who: worker, do: subscribe, channel: prices}
  - {at: 2s, every: 15s, who: worker.0, do: publish, channel: prices, event: price, data: $n, sequence: $n}
  - {at: 2s, rate: 2/m, who: worker, do: publish, channel: "pvt:orders", event: shipped, size: 200B}
  - {at: 2s, rate: 2/m, who: app, do: publish, channel: "sys:audit", event: click, size: 20B}
  - {at: 2s, rate: 2/m, who: worker, do: sendmsg, to: app.0, channel: prices, event: offer, size: 20B}
  - {at: 2s, rate: 2/m, until: 2m, who: app, do: call, server: shop, function: report, ttl: 3s}
  - {at: 2s, rate: 1/m, until: 2m, who: app, do: call, server: shop, function: pay}
  - {at: 2s, rate: 1/m, until: 2m, who: worker, do: call, to: 1 of app, function: locate}
  - {at: 2s, rate: 1/m, who: [app, worker], do: rttping}
  - {at: 2s, rate: 0.5/m, until: 90s, who: hub, do: reconnect_sessions}
  - {at: 2s, rate: 0.5/m, until: 90s, who: hub, do: disconnect_sessions}
  # Guests and jobs drop in for short visits, and guests try what they may not.
  - {rate: 2/m, until: 90s, who: [guest, cron], do: connect, for: $(300 + n % 3 * 6000)ms}
  - {when: {event: state, where: {to: connected}}, who: guest, do: subscribe, channel: prices, for: 4s}
  - {when: {event: state, where: {to: connected}}, who: guest, do: subscribe, channel: "prs:lobby"}
  - {when: {event: subscribe_success}, who: guest, do: publish, channel: prices, event: bargain, data: free}
  # Mistakes: a reserved name, loops that flood the router and its queues, and too many channels.
  - {at: 20s, who: [app.0, worker.1], do: publish, channel: prices, event: "dbridges:hello", data: x}
  - {at: 30s, every: 10ms, times: 12, who: [app.1, worker.0], do: call, server: shop, function: report}
  - {at: 40s, every: 10ms, times: 12, who: worker.1, do: call, to: app.1, function: locate, ttl: 500ms}
  - {at: 50s, every: 1s, times: 5, who: worker.0, do: subscribe, channel: stock-$n}
  # All is quiet again: searches, a report that is given up, one that closing time cuts short, and a return.
  - {at: 150s, every: 1s, times: 2, who: app.0, do: call, server: shop, function: search}
  - {at: 153s, who: app.1, do: call, server: shop, function: report, ttl: 2s}
  - {at: 160s, who: app.2, do: call, server: shop, function: report}
  - {at: 162s, who: worker, do: disconnect}
  - {at: 165s, who: app.2, do: unsubscribe, channel: "prs:lobby", for: 2s}

chaos: {settle: 80s}

expect:
  - {who: app, event: message, where: {name: [bargain, click]}, count: 0}
  - {who: app.1-2, event: message, where: {name: offer}, count: 0}
  - {who: app, between: [150s, 160s], event: message, where: {name: price}, field: sequence, sequence: [10]}
  - {who: app.0, between: [150s, 160s], check: calls.ok == 2}
  - {who: worker, between: [150s, 153s], event: called, count: 1}
  - {who: worker, between: [153s, 160s], event: rpc_response_tracker, share: 50%}
  - {who: app.2, between: [162s, 163s], event: error, where: {code: RE_28710}}
  - {who: app.0, between: [165s, 170s], event: member_added}
