name: A user replicates only after a login, and only their own documents
include: [../Parts/probe.yaml]
duration: 1m

timeline:
  - {who: probe, do: request, path: $base/fullsync/private/_changes}
  - {who: probe, do: expect, frame: response, code: 403, rule: convertigo.access.login}
  - {who: probe, do: request, path: $base/projects/app/.json, data: "user=alice&__sequence=login&__uuid=probe",
     headers: {Content-Type: application/x-www-form-urlencoded}}
  - {who: probe, do: expect, frame: response, code: 200}
  - {who: probe, do: request, path: $base/fullsync/private/_bulk_get, headers: &session {Cookie: <cookie>},
     data: {docs: [{id: hers}, {id: his}]}}
  - {who: probe, do: expect, frame: response, code: 200}
  - {who: probe, do: request, path: $base/fullsync/private/_changes, headers: *session}
  - {who: probe, do: expect, frame: response, match: {results: [{id: hers}]}, rule: convertigo.access.read}
