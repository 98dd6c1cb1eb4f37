name: A branch that ends in a deletion is replicated too
description: >
  In pouchdb#2955 the deleted leaf was left behind, so the trees differed after a full sync.
  --set defect=skip_deleted_leaves brings that back.
protocol: convertigo
duration: 1m
tags: [field-report]
params: {defect: none}

nodes:
  hub: {role: server, options: {databases: {notes: {access: open, documents: {body: {_id: list}}}}}}
  app: {role: client, link: wifi, defects: [$defect], options: {default_database: notes}}

timeline:
  - {at: 1s, who: app, do: call, requestable: "fs://.replicate_pull",
     then: {requestable: "fs://.delete", params: {docid: list}}}
  - {at: 5s, who: hub, do: post, database: notes, params: {_id: list, _use_policy: merge, text: milk}}
  - {at: 10s, who: app, do: call, requestable: "fs://.replicate_pull", then: {requestable: "fs://.replicate_push"}}

expect:
  - {who: hub, event: stored, where: {origin: replication, deleted: false}, count: 1}
  - diverged == 0
