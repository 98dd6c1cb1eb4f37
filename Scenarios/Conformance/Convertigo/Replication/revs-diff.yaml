name: A server names just the revisions that it lacks
include: [../Parts/probe.yaml]
duration: 1m

timeline:
  - {who: probe, do: request, path: $db/_bulk_docs,
     data: {new_edits: false, docs: [{_id: diff, _rev: 2-b, _revisions: {start: 2, ids: [b, a]}}]}}
  - {who: probe, do: expect, frame: response, code: 201, match: [], rule: convertigo.replica.write-kept}
  - {who: probe, do: request, path: $db/_revs_diff, data: {diff: [1-a, 2-b, 3-c], other: [1-x]}}
  - {who: probe, do: expect, frame: response, code: 200, rule: convertigo.sync.revs-diff,
     match: {diff: {missing: [3-c], possible_ancestors: [2-b]}, other: {missing: [1-x]}}}
