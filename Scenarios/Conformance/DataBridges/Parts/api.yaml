# Opens the socket "api" as a backend, and keeps its session's id as <api>.
include: [probe.yaml]

timeline:
  - {who: probe, do: request, socket: login, path: /auth, data: "{}", sign: valid}
  - {who: probe, do: expect, socket: login, frame: response, code: 200, keep: {pass: sessionkey},
     rule: databridges.login.reply}
  - {who: probe, do: open, socket: api, path: $door&sessionkey=<pass>}
  - {who: probe, do: send, socket: api, data: $hello}
  - {who: probe, do: expect, socket: api, message: {subject: "connection:success"}, keep: {api: payload},
     rule: databridges.connect.greeting}
