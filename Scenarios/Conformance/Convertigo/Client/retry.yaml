name: A client tries its pull again after a 503 and after a lost connection
description: Grades one client that pulls the database notes, and logs nothing. Under serve, a real one takes its place.
protocol: convertigo
tags: [conformance]
duration: 2m
params: {client_defect: none, path: "*/notes*"}

nodes:
  hub: {role: peer}
  app: {role: client, real: true, count: 1, defects: [$client_defect], options: {server: hub, log_remote: false}}

timeline:
  - {who: app, do: call, requestable: "fs://notes.replicate_pull"}
  - {when: {who: hub, event: done}, after: 50ms, do: stop}

  - {who: hub, do: accept, upgrade: false, path: $path, within: 1m}
  - {who: hub, do: respond, status: 503}
  - {who: hub, do: wait, time: 500ms}
  - {who: hub, do: hang_up}
  - {who: hub, do: accept, upgrade: false, path: $path, within: 10s, rule: convertigo.client.retries}
  - {who: hub, do: hang_up, abruptly: true}
  - {who: hub, do: accept, upgrade: false, path: $path, within: 20s, rule: convertigo.client.retries}
