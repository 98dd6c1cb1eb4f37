name: Devices share notes through whatever happens
description: Users log in, edit shared and private documents, attach files, sync, log and use the cache.
protocol: convertigo
duration: 5m
tags: [explore]
params: {server_defect: none, client_defect: none}

nodes:
  hub:
    role: server
    defects: [$server_defect]
    options:
      session_timeout: 100s
      groups: {crew: [user-0, user-1, user-2]}
      sequences: {login: {login_as: user}, price: {reply: {cents: 250}, delay: 200ms}}
      databases:
        notes:
          documents:
            - {count: 2, groups: crew, body: {_attachments: {photo: {data: UE5H}}}}
            - {count: 3, owner: "user-{n}"}
  device: {role: client, count: 3, link: lte, defects: [$client_defect],
           options: {default_database: notes, batch_size: 4, timeout: 10s, heartbeat: 30s}}
  kiosk: {role: client, link: wifi, defects: [$client_defect], options: {default_database: notes, timeout: 10s}}
  visitor: {role: client, link: wifi, options: {timeout: 10s}}

timeline:
  - {at: 1s, who: device, do: call, requestable: .login, params: {user: user-$index},
     then: &sync {requestable: "fs://.sync", params: {continuous: true}}}
  # A server that has restarted has lost its sessions.
  - {when: {event: error, where: {code: [403, refused, reset, timed_out, offline]}}, after: 5s, who: device, do: call,
     requestable: .login, params: {user: user-$index}, then: *sync}
  - {at: 4m, who: device, do: call, requestable: .login, params: {user: user-$index}, then: *sync}
  - {at: 5s, rate: 1/m, until: 3m, who: device, do: call, requestable: "fs://.post",
     params: {_id: doc-$(n % 2), _use_policy: merge, c8oGrp: crew, by: $index}}
  # A plain delete would drop the group, and the server would then refuse the others' edits for good.
  - {at: 5s, rate: 1/m, until: 3m, who: 1 of device, do: call, requestable: "fs://.post",
     params: {_id: doc-1, _use_policy: override, _deleted: true, c8oGrp: crew}}
  - {at: 5s, rate: 1/m, until: 3m, who: hub, do: post, database: notes,
     params: {_id: doc-$(n % 2), _use_policy: merge, c8oGrp: crew, round: $n}}
  # Users take turns at the kiosk, which does not always wait for a login.
  - {at: 2s, every: 1m, who: kiosk, do: call, requestable: .login, params: {user: user-$(n % 3)}}
  - {at: 2s, every: 45s, who: kiosk, do: call, requestable: "fs://.sync"}
  - {at: 2s, every: 40s, who: kiosk, do: call, requestable: .price, cache: {priority: server, ttl: 50s}}
  - {at: 30s, every: 10us, times: 120, who: kiosk, do: log, message: line $n}
  # The visitor stays away for longer than a session lasts.
  - {at: 185s, every: 105s, who: visitor, do: call, requestable: .price}

chaos: {settle: 2m}

expect:
  - {who: device, check: diverged == 0}
  - {who: hub, event: session, where: {change: expired}}
