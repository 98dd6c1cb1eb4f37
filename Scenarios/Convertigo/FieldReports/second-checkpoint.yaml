name: A second push can save its checkpoint
description: >
  In sync_gateway#19 the server answered the update of a checkpoint with a conflict, and the replication failed.
  --set defect=checkpoint_conflict brings that back.
protocol: convertigo
duration: 1m
tags: [field-report]
params: {defect: none}

nodes:
  hub: {role: server, defects: [$defect], options: {databases: {notes: {access: open}}}}
  app: {role: client, options: {default_database: notes}}

timeline:
  - {at: 1s, every: 10s, times: 2, who: app, do: call, requestable: "fs://.post", params: {_id: list, _use_policy: override},
     then: {requestable: "fs://.replicate_push", tag: push}}

expect:
  - {who: app, event: reply, where: {tag: push}, count: 2}
  - {who: app, event: progress, where: {text: "push: 1/1 (done)"}, count: 2}
