# Opens the socket "bob" as a client, and keeps its session's id as <bob>.
include: [probe.yaml]

timeline:
  - {who: probe, do: request, socket: login, path: /auth, data: "{}", headers: {x-api-key: $key}}
  - {who: probe, do: expect, socket: login, frame: response, code: 200, keep: {pass: sessionkey},
     rule: databridges.login.reply}
  - {who: probe, do: open, socket: bob, path: $door&sessionkey=<pass>}
  - {who: probe, do: send, socket: bob, data: $hello}
  - {who: probe, do: expect, socket: bob, message: {subject: "connection:success"}, keep: {bob: payload},
     rule: databridges.connect.greeting}
