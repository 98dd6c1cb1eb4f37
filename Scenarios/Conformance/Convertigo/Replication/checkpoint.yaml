name: A checkpoint can be read back and replaced
include: [../Parts/probe.yaml]
duration: 1m

timeline:
  - {who: probe, do: request, path: $db/_local/probe}
  - {who: probe, do: expect, frame: response, code: 404, rule: convertigo.checkpoint.stored}
  - {who: probe, do: request, method: PUT, path: $db/_local/probe, data: {last_seq: 1}}
  - {who: probe, do: expect, frame: response, code: 201, rule: convertigo.checkpoint.stored}
  - {who: probe, do: request, path: $db/_local/probe}
  - {who: probe, do: expect, frame: response, match: {last_seq: 1}, keep: {rev: _rev}, rule: convertigo.checkpoint.stored}
  - {who: probe, do: request, method: PUT, path: $db/_local/probe, data: {_rev: <rev>, last_seq: 2}}
  - {who: probe, do: expect, frame: response, code: 201, rule: convertigo.checkpoint.stored}
  - {who: probe, do: request, path: $db/_local/probe}
  - {who: probe, do: expect, frame: response, match: {last_seq: 2}, rule: convertigo.checkpoint.stored}
