name: Publishing and asking through the HTTP API
protocol: eventflit
duration: 10s
tags: [guide]

nodes:
  hub: {role: server}
  api: {role: backend}
  app: {role: client, count: 2}

timeline:
  - {who: app, do: connect}
  - {who: app, do: subscribe, channel: news}
  - {who: app, do: subscribe, channel: presence-room}
  - {at: 1s, who: api, do: publish, channel: [news, presence-room], event: both, info: user_count}
  - at: 2s
    who: api
    do: publish_batch
    events: [{channel: news, name: first, data: {n: 1}}, {channel: news, name: second, data: two}]
  - {at: 3s, who: api, do: get_channels, prefix: presence-, info: user_count}
  - {at: 4s, who: api, do: get_channel, channel: weather}
  - {at: 5s, who: api, do: get_users, channel: presence-room}
  - {at: 6s, who: api, do: get_users, channel: news}
  - when: {who: app.0, event: connection_established}
    after: 7s
    who: api
    do: publish
    channel: news
    event: others
    socket_id: $event.socket_id

expect:
  - {who: app.0, event: message, field: name, sequence: [both, both, first, second]}
  - {who: app.1, event: message, field: name, sequence: [both, both, first, second, others]}
  - {who: api, event: error, field: code, sequence: [400]}
  - who: api
    event: reply
    field: data
    sequence:
      - {channels: {news: {}, presence-room: {user_count: 2}}}
      - {}
      - {channels: {presence-room: {user_count: 2}}}
      - {occupied: false}
      - {users: [{id: app.0}, {id: app.1}]}
      - {}
