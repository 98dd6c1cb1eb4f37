# Documents with an attachment, which one device pushes and another pulls.
protocol: convertigo
duration: 60s
params: {N: 300}

nodes:
  hub:
    role: server
    options:
      databases:
        notes: {access: open}
  app: {role: client, link: lan, options: {default_database: notes}}
  other: {role: client, link: lan, options: {default_database: notes}}

timeline:
  - {at: 1s, every: 1ms, times: $N, who: app, do: call, requestable: "fs://.post",
     params: {_id: doc-$n, _attachments: {photo: {data: UE5H}}}}
  - {at: 10s, who: app, do: call, requestable: "fs://.replicate_push"}
  - {at: 20s, who: other, do: call, requestable: "fs://.replicate_pull"}

expect:
  - {who: other, event: stored, count: $N}
  - diverged == 0
