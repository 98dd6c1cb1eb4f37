name: A long poll waits for the next change
include: [../Parts/probe.yaml]
duration: 1m

timeline:
  - {who: probe, do: request, socket: feed, path: "$db/_changes?feed=longpoll&since=now&heartbeat=200"}
  - {who: probe, do: expect, socket: feed, frame: response, absent: true, within: 1s, rule: convertigo.sync.changes}
  - {who: probe, do: request, path: $db/_bulk_docs, data: {new_edits: false, docs: [{_id: awaited, _rev: 1-a}]}}
  - {who: probe, do: expect, socket: feed, frame: response, match: {results: [{id: awaited}]}, rule: convertigo.sync.changes}
  - {who: probe, do: request, socket: feed, path: "$db/_changes?feed=longpoll&since=now&timeout=200"}
  - {who: probe, do: expect, socket: feed, frame: response, match: {results: []}, rule: convertigo.sync.changes}
