name: An auth reply that outlives its socket is thrown away
description: >
  The connection drops and comes back while the auth endpoint is slow. In libPusher#237 the signature for the old
  socket went out on the new one. --set defect=stale_auth brings that back.
protocol: eventflit
duration: 20s
tags: [field-report]
params: {defect: none}

nodes:
  hub: {role: server}
  api: {role: backend, link: {latency: 400ms}}
  app: {role: client, link: {latency: 10ms}, defects: [$defect]}

timeline:
  - {who: app, do: connect}
  - {at: 1s, who: app, do: subscribe, channel: private-orders}
  - {when: {who: api, event: received, where: {type: auth}, nth: 1}, who: hub, do: reset}

expect:
  - {who: app, event: subscription_succeeded, count: 1}
  - {who: app, event: error, count: 0}
