# Opens the socket "cat" as a client, and keeps its session's id as <cat>.
include: [probe.yaml]

timeline:
  - {who: probe, do: request, socket: login, path: /auth, data: "{}", headers: {x-api-key: $key}}
  - {who: probe, do: expect, socket: login, frame: response, code: 200, keep: {pass: sessionkey},
     rule: databridges.login.reply}
  - {who: probe, do: open, socket: cat, path: $door&sessionkey=<pass>}
  - {who: probe, do: send, socket: cat, data: $hello}
  - {who: probe, do: expect, socket: cat, message: {subject: "connection:success"}, keep: {cat: payload},
     rule: databridges.connect.greeting}
