name: A live leaf beats a deletion, whichever comes last
description: >
  In cloudant/sync-android#177 a deleted revision became current for some orders of arrival.
  --set defect=last_write_wins brings that back.
protocol: convertigo
duration: 1m
tags: [field-report]
params: {defect: none}

nodes:
  hub: {role: server, options: {databases: {notes: {access: open, documents: {body: {_id: list}}}}}}
  editor: {role: client, defects: [$defect], options: {default_database: notes}}
  eraser: {role: client, defects: [$defect], options: {default_database: notes}}

timeline:
  - {at: 1s, who: [editor, eraser], do: call, requestable: "fs://.replicate_pull"}
  - {at: 5s, who: editor, do: call, requestable: "fs://.post", params: {_id: list, _use_policy: merge, text: milk}}
  - {at: 5s, who: eraser, do: call, requestable: "fs://.delete", params: {docid: list}}
  - {at: 10s, who: [editor, eraser], do: call, requestable: "fs://.sync", params: {continuous: true}}
  - {at: 30s, who: [editor, eraser], do: call, requestable: "fs://.get", params: {docid: list}}

expect:
  - {who: [editor, eraser], event: reply, where: {data.text: milk}, count: 1}
  - diverged == 0
