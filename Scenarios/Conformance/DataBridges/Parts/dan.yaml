# Opens the socket "dan" as a client, and keeps its session's id as <dan>.
include: [probe.yaml]

timeline:
  - {who: probe, do: request, socket: login, path: /auth, data: "{}", headers: {x-api-key: $key}}
  - {who: probe, do: expect, socket: login, frame: response, code: 200, keep: {pass: sessionkey},
     rule: databridges.login.reply}
  - {who: probe, do: open, socket: dan, path: $door&sessionkey=<pass>}
  - {who: probe, do: send, socket: dan, data: $hello}
  - {who: probe, do: expect, socket: dan, message: {subject: "connection:success"}, keep: {dan: payload},
     rule: databridges.connect.greeting}
