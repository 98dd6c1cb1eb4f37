name: A client sends its logs, and pushes an edit of a document that has an attachment
description: >
  Grades one client that logs a line to the server, pulls the database notes, changes the document "note" while keeping
  its attachment, and pushes. Under serve, a real one takes its place.
protocol: convertigo
tags: [conformance]
duration: 2m
params: {client_defect: none}

nodes:
  hub: {role: server, options: {databases: {notes: {access: open}}}}
  app: {role: client, real: true, count: 1, defects: [$client_defect]}

timeline:
  # The attachment is older than the revision that the client pulls, so a stub for it must say which one brought it.
  - {who: hub, do: post, database: notes, params: {_id: note, _attachments: {sketch: {data: UE5H}}}}
  - {who: hub, do: post, database: notes, params: {_id: note, _use_policy: merge, text: first}}
  - {who: app, do: log, message: Started}
  - {at: 1s, who: app, do: call, requestable: "fs://notes.replicate_pull"}
  - {at: 2s, who: app, do: call, requestable: "fs://notes.post", params: {_id: note, _use_policy: merge, text: second}}
  - {at: 3s, who: app, do: call, requestable: "fs://notes.replicate_push"}
  - {when: {who: hub, event: stored, nth: 3}, after: 2s, do: stop}

expect:
  - {who: hub, event: stored, count: 3}
