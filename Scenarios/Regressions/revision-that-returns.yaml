name: A revision that is gone when it is fetched, and back by the checkpoint, is no fault of the client's
description: With a history of one, a device pushes a replaced revision to the server again, as a false conflict.
protocol: convertigo
duration: 10s
nodes:
  hub: {role: server, options: {revs_limit: 1, databases: {db: {access: open, documents: {count: 1}}}}}
  near: {role: client}
  far: {role: client, link: {latency: 500ms}}
timeline:
  - {at: 0s, who: near, do: call, requestable: "fs://db.replicate_pull"}
  - {at: 1s, who: far, do: call, requestable: "fs://db.replicate_pull"}
  - when: {who: far, event: received, where: {type: changes}, nth: 1}
    who: hub
    do: post
    database: db
    params: {_id: doc-0, _use_policy: override}
  - {when: {who: far, event: sent, where: {type: document}, nth: 1}, after: 750ms, who: near, do: call, requestable: "fs://db.replicate_push"}
expect:
  - {who: hub, event: stored, where: {conflicts: 1}}
