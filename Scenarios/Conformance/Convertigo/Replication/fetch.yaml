name: A revision comes with its ancestry, and a stub stands for its parent's attachment
include: [../Parts/probe.yaml]
duration: 1m

timeline:
  - {who: probe, do: request, path: $db/_bulk_docs,
     data: {new_edits: false, docs: [{_id: file, _rev: 1-a, _attachments: {f: {content_type: image/png, revpos: 1, data: UE5H}}}]}}
  - {who: probe, do: expect, frame: response, code: 201}
  - {who: probe, do: request, path: $db/_bulk_docs,
     data: {new_edits: false,
            docs: [{_id: file, _rev: 2-b, _revisions: {start: 2, ids: [b, a]}, _attachments: {f: {revpos: 1, stub: true}}}]}}
  - {who: probe, do: expect, frame: response, code: 201, match: [], rule: convertigo.sync.fetch}
  - {who: probe, do: request, path: "$db/_bulk_get?revs=true&latest=true", data: {docs: [{id: file, rev: 1-a}]}}
  - {who: probe, do: expect, frame: response, rule: convertigo.sync.fetch,
     match: {results: [{docs: [{ok: {_rev: 2-b, _revisions: {start: 2, ids: [b, a]}, _attachments: {f: {revpos: 1, length: 3}}}}]}]}}
  - {who: probe, do: request, path: "$db/file?attachments=true&open_revs=[%222-b%22,%229-q%22]", headers: {Accept: application/json}}
  - {who: probe, do: expect, frame: response, rule: convertigo.sync.fetch,
     match: [{ok: {_attachments: {f: {data: UE5H}}}}, {missing: 9-q}]}
