name: An interrupted pull repeats work, and skips none
description: >
  In pouchdb#1240 the checkpoint held the last sequence that was read, so documents that were never stored never arrived.
  --set defect=early_checkpoint brings that back.
protocol: convertigo
duration: 1m
tags: [field-report]
params: {defect: none}

nodes:
  hub: {role: server, options: {databases: {notes: {access: open, documents: {count: 250}}}}}
  app: {role: client, link: {latency: 50ms}, defects: [$defect]}

timeline:
  - {at: 1s, every: 30s, who: app, do: call, requestable: "fs://notes.replicate_pull"}
  - {when: {event: sent, where: {type: bulk_get}, nth: 1}, after: 10ms, who: app, do: crash, for: 5s}

expect:
  - {at: 20s, check: diverged == 250}
  - diverged == 0
