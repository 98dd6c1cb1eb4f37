name: Only a valid token opens a private channel, on each session anew
description: >
  One application signs its tokens, one has the wrong secret, one refuses to give any, and one takes so long that its
  session is gone by then. After a restart of the router, each token is made for the new session.
protocol: databridges
duration: 60s
tags: [access]
params: {defect: none}

nodes:
  hub: {role: router}
  api: {role: backend}
  member: {role: client, defects: [$defect]}
  forger: {role: client, defects: [$defect], options: {secret: a-guess}}
  visitor: {role: client, options: {access_token: refused}}
  laggard: {role: client, options: {access_token: ask}}

groups:
  all: [member, forger, visitor, laggard]

timeline:
  - {who: all, do: connect}
  - {at: 5s, who: all, do: subscribe, channel: "pvt:vault"}
  - {when: {event: access_token}, after: 10s, who: laggard, do: give_token, target: $event.name,
     session: $event.session}
  - {at: 8s, every: 30s, times: 2, who: api, do: publish, channel: "pvt:vault", event: secret, data: $n}
  - {at: 12s, who: hub, do: restart}

expect:
  - {who: member, event: message, field: data, sequence: [0, 1]}
  - {who: laggard, event: message, field: data, sequence: [1]}
  - {who: [forger, visitor], event: message, count: 0}
  - {who: forger, event: subscribe_fail, where: {source: DBNET_CHANNEL_SUBSCRIBE, code: ERR_ACCESS_DENIED}, count: 1}
  - {who: visitor, event: subscribe_fail, where: {source: DBLIB_CHANNEL_SUBSCRIBE, code: ACCESS_TOKEN}, count: 1}
  - {who: laggard, event: access_token, count: 2}
