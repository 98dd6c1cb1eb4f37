name: What Pusher adds, which is caches, encrypted channels, signing in and counts
protocol: eventflit
duration: 40m
tags: [guide]

nodes:
  hub: {role: server, options: {dialect: pusher, subscription_counts: true}}
  api: {role: backend}
  ann: {role: client, options: {watchlist: [ben]}}
  ben: {role: client, options: {auth_method: inline}}

timeline:
  - {who: [ann, ben], do: connect}
  - {at: 1s, who: ann, do: subscribe, channel: cache-score}
  - {at: 2s, who: api, do: publish, channel: cache-score, event: goal, data: "1:0"}
  - {at: 3s, for: 1s, who: ben, do: subscribe, channel: cache-score}
  - {at: 31m, who: ann, do: unsubscribe, channel: cache-score}
  - {at: 32m, who: ann, do: subscribe, channel: cache-score}

  - {at: 10s, who: ann, do: subscribe, channel: private-encrypted-notes}
  - {at: 11s, who: api, do: publish, channel: private-encrypted-notes, event: sealed, data: {nonce: AA, ciphertext: xz}}
  - {at: 12s, who: ann, do: publish, channel: private-encrypted-notes, event: client-note}

  - {at: 20s, over: 2s, who: [ann, ben], do: sign_in}
  - {at: 23s, who: api, do: send_to_user, user_id: ben, event: warning, data: Last call}
  - {at: 24s, who: api, do: terminate_connections, user_id: ben}

expect:
  - {who: ann, event: cache_miss, count: 2}
  - {who: ann, event: subscription_count, where: {channel: cache-score}, field: count, sequence: [1, 2, 1, 1]}
  - {who: ann, event: message, field: name, sequence: [goal, sealed]}
  - {who: ann, event: error, field: code, sequence: [unsupported]}
  - {who: [ann, ben], event: signed_in, count: 1}
  - {who: ann, event: watchlist, where: {member: ben}, field: name, sequence: [offline, online, offline]}
  - {who: ben, event: message, field: name, sequence: [goal, warning]}
  - {who: ben, event: error, field: code, sequence: [4009]}
  - connected == 1
