name: A field crew works offline for a day
description: >
  Twenty inspectors pull their orders, lose coverage for nine hours, file reports with photos, and come back within half an
  hour. Their sessions have run out by then, so the application logs in again when a replication is refused.
protocol: convertigo
duration: 11h
params: {crew: 20}

nodes:
  hub:
    role: server
    options:
      sequences: {login: {login_as: user}}
      databases:
        work:
          documents:
            - {count: $crew, owner: "inspector-{n}", body: {_id: "order-{n}", state: open}}
            - {count: 50, body: {_id: "part-{n}"}}
  inspector: {role: client, count: $crew, link: 3g, options: {default_database: work}}

timeline:
  - {at: 1s, who: inspector, do: call, requestable: .login, params: {user: inspector-$index},
     then: {requestable: "fs://.sync", params: {continuous: true}}}
  - {at: 10m, over: 30m, who: inspector, do: offline, for: 9h}
  - {at: 1h, every: 1h, until: 8h, who: inspector, do: call, requestable: "fs://.post", params: {kind: report},
     then: {requestable: "fs://.put_attachment", params: {docid: "{reply.id}", name: photo.png, content: iVBORw0KGgo=}}}
  - {at: 8h, who: inspector, do: call, requestable: "fs://.post",
     params: {_id: order-$index, _use_policy: merge, state: closed}}
  - {at: 4h, who: hub, do: post, database: work, params: {_id: part-0, _use_policy: merge, recalled: true}}
  - {when: {event: error, where: {code: 403}}, who: inspector, do: call, requestable: .login, params: {user: inspector-$index}}

expect:
  - {at: 9m, check: diverged == 0}
  - {at: 9h, check: diverged >= $(crew * 9)}
  - {who: hub, event: session, where: {change: expired}, count: $crew}
  - {at: 10h, check: diverged == 0}
