# Opens the socket "ann" as a client, and keeps its session's id as <ann>.
include: [probe.yaml]

timeline:
  - {who: probe, do: request, socket: login, path: /auth, data: "{}", headers: {x-api-key: $key}}
  - {who: probe, do: expect, socket: login, frame: response, code: 200, keep: {pass: sessionkey},
     rule: databridges.login.reply}
  - {who: probe, do: open, socket: ann, path: $door&sessionkey=<pass>}
  - {who: probe, do: send, socket: ann, data: $hello}
  - {who: probe, do: expect, socket: ann, message: {subject: "connection:success"}, keep: {ann: payload},
     rule: databridges.connect.greeting}
