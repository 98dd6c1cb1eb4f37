name: A pulled attachment keeps its revpos
description: >
  In couchbase-lite-ios#817 the device gave it the pulled generation, so the stub of its next edit matched nothing on the server.
  --set defect=lose_revpos brings that back.
protocol: convertigo
duration: 1m
tags: [field-report]
params: {defect: none}

nodes:
  hub:
    role: server
    options:
      databases:
        notes: {access: open, documents: {body: {_id: list, _attachments: {photo: {content_type: image/png, data: UE5H}}}}}
  app: {role: client, defects: [$defect], options: {default_database: notes}}

timeline:
  - {at: 1s, who: hub, do: post, database: notes, params: {_id: list, _use_policy: merge, text: milk}}
  - at: 5s
    who: app
    do: call
    requestable: fs://.replicate_pull
    then:
      - {requestable: "fs://.post", params: {_id: list, _use_policy: merge, text: bread}}
      - {requestable: "fs://.replicate_push"}
      - {requestable: "fs://.get", params: {docid: list}}

expect:
  - {who: app, event: reply, where: {data._attachments.photo.revpos: 1}}
  - diverged == 0
