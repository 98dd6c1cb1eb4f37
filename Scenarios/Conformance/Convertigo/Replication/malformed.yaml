name: One malformed document fails its whole batch
include: [../Parts/probe.yaml]
duration: 1m

timeline:
  - {who: probe, do: request, path: $db/_bulk_docs, data: {new_edits: false, docs: [{_id: sound, _rev: 1-a}, {_id: x, _rev: a}]}}
  - {who: probe, do: expect, frame: response, code: 400, match: {error: bad_request}, rule: convertigo.sync.malformed}
  - {who: probe, do: request, path: $db/_bulk_docs, data: {docs: [{_id: sound}, {_id: x, _own: 1}]}}
  - {who: probe, do: expect, frame: response, code: 400, match: {error: doc_validation}, rule: convertigo.sync.malformed}
  - {who: probe, do: request, path: $db/_bulk_docs, data: '{"docs": [{"_id": "sound"}'}
  - {who: probe, do: expect, frame: response, code: 400, match: {error: bad_request}, rule: convertigo.sync.malformed}
  - {who: probe, do: request, path: $db/sound}
  - {who: probe, do: expect, frame: response, code: 404, rule: convertigo.sync.malformed}
