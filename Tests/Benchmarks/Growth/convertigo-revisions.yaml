# Edits of one document that has an attachment.
protocol: convertigo
duration: 60s
params: {N: 1000}

nodes:
  app: {role: client, link: lan, options: {default_database: notes}}

timeline:
  - {at: 1s, who: app, do: call, requestable: "fs://.post",
     params: {_id: doc, _attachments: {photo: {data: UE5H}}}}
  - {at: 2s, every: 1ms, times: $N, who: app, do: call, requestable: "fs://.post",
     params: {_id: doc, _use_policy: merge, round: $n}, tag: edit}

expect:
  - {who: app, event: reply, where: {tag: edit}, count: $N}
