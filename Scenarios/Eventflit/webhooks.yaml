name: Webhooks are held back over a short absence, and sent again until they are taken
protocol: eventflit
duration: 60s
tags: [guide]
params: {defect: none}

nodes:
  hub: {role: server, defects: [$defect], options: {webhooks: true}}
  api: {role: backend}
  app: {role: client, options: {auth_method: inline, user_id: ann}}

timeline:
  - {who: app, do: connect}
  - {at: 1s, who: app, do: subscribe, channel: presence-room}
  - {at: 2s, who: app, do: publish, channel: presence-room, event: client-wave, data: hello}
  - {at: 10s, for: 2s, who: app, do: disconnect}
  - {at: 20s, who: app, do: disconnect}
  # The leave is due at 23s, and is tried again after 1, 2, 4 and 8 seconds.
  - {at: 22s, for: 10s, who: api, do: crash}

expect:
  - who: api
    event: webhook
    field: name
    sequence: [channel_occupied, member_added, client_event, member_removed, channel_vacated]
  - {who: api, event: webhook, where: {name: client_event, member: ann, data.data: hello}, count: 1}
  - {who: api, event: webhook, between: [38s, 39s], count: 2}
