name: Conflicting edits are kept, until the application resolves them
description: >
  Three devices change one document while the server is down. All end with the same winner and two conflicts. Then one of them
  deletes the losing revisions.
protocol: convertigo
duration: 5m

nodes:
  hub: {role: server, options: {databases: {notes: {access: open, documents: {body: {_id: list, text: milk}}}}}}
  device: {role: client, count: 3, link: lte, options: {default_database: notes}}

timeline:
  - {at: 1s, who: device, do: call, requestable: "fs://.sync", params: {continuous: true}}
  - {at: 10s, who: hub, do: crash, for: 30s}
  - {at: 20s, who: device, do: call, requestable: "fs://.post", params: {_id: list, _use_policy: merge, text: edit $index}}
  - {at: 3m, every: 10s, times: 2, who: device.0, do: call, requestable: "fs://.get", params: {docid: list, conflicts: true},
     then: {requestable: "fs://.delete", params: {docid: list, rev: "{reply._conflicts.0}"}}}
  - {at: 4m, who: device, do: call, requestable: "fs://.get", params: {docid: list}, tag: last}

expect:
  - {at: 30s, check: diverged == 3}
  - {who: device, event: stored, where: {conflicts: 2}, count: 1}
  - {who: device, event: stored, between: [3m, 5m], where: {conflicts: 0}, count: 1}
  - {who: device, event: reply, where: {tag: last}, count: 1}
  - diverged == 0
