name: Changes list each document once, with all its leaves and the winner first
include: [../Parts/probe.yaml]
duration: 1m

timeline:
  - {who: probe, do: request, path: $db/_bulk_docs, data: {new_edits: false, docs: [{_id: earlier, _rev: 1-a}]}}
  - {who: probe, do: expect, frame: response, code: 201}
  - {who: probe, do: request, path: $db/_changes}
  - {who: probe, do: expect, frame: response, code: 200, keep: {since: last_seq}, rule: convertigo.sync.changes}
  - who: probe
    do: request
    path: $db/_bulk_docs
    data:
      new_edits: false
      docs:
        - {_id: rivals, _rev: 10-a}
        - {_id: rivals, _rev: 11-a, _deleted: true}
        - {_id: rivals, _rev: 9-z}
  - {who: probe, do: expect, frame: response, code: 201}
  - {who: probe, do: request, path: "$db/_changes?style=all_docs&since=<since>"}
  - {who: probe, do: expect, frame: response, rule: convertigo.sync.changes,
     match: {results: [{id: rivals, changes: [{rev: 10-a}, {rev: 9-z}, {rev: 11-a}]}]}}
  - {who: probe, do: request, path: "$db/_changes?since=<since>"}
  - {who: probe, do: expect, frame: response, match: {results: [{changes: [{rev: 10-a}]}]}, rule: convertigo.replica.winner}
