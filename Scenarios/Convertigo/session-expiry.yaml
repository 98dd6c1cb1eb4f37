name: A push after the session has run out is refused, and loses nothing
protocol: convertigo
duration: 20m

nodes:
  hub:
    role: server
    options:
      session_timeout: 5m
      sequences: {login: {login_as: user, requires: {password: secret}}}
      databases: {notes: {access: anonymous}}
  device: {role: client, link: lte, options: {default_database: notes}}

timeline:
  - {at: 1s, who: device, do: call, requestable: .login, params: {user: alice, password: secret}}
  - {at: 1m, every: 9m, times: 2, who: device, do: call, requestable: "fs://.post", params: {text: milk},
     then: {requestable: "fs://.replicate_push", tag: push}}
  - {when: {event: error, where: {code: forbidden}}, after: 1m, who: device, do: call, requestable: .login,
     params: {user: alice, password: secret}, then: {requestable: "fs://.replicate_push", tag: again}}

expect:
  - {who: device, event: reply, where: {tag: push}, count: 1}
  - {who: hub, event: session, where: {change: expired, user: alice}, count: 1}
  - {at: 630s, check: diverged == 1}
  - {who: device, event: reply, where: {tag: again}, count: 1}
  - diverged == 0
