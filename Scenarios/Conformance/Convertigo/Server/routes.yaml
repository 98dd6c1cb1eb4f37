name: FullSync forbids what replication does not need
include: [../Parts/probe.yaml]
duration: 1m

timeline:
  - {who: probe, do: request, method: DELETE, path: $db/}
  - &refused {who: probe, do: expect, frame: response, code: 403, rule: convertigo.sync.routes}
  - {who: probe, do: request, path: $db/_security}
  - *refused
  - {who: probe, do: request, path: $base/fullsync/_all_dbs}
  - *refused
  - {who: probe, do: request, path: $base/fullsync/unknown/}
  - *refused
