# Documents, and requests for the changes of one of them, for the last change and for a page of all documents.
protocol: convertigo
duration: 60s
params: {N: 400}

nodes:
  hub:
    role: server
    options:
      databases:
        notes: {access: open, documents: {count: $(5 * N)}}
  probe: {role: peer}

timeline:
  - {at: 1s, every: 1ms, times: $N, who: probe, do: request, method: GET,
     path: "/convertigo/fullsync/notes/_changes?filter=_doc_ids&doc_ids=%5B%22doc-$n%22%5D"}
  - {at: 10s, every: 1ms, times: $N, who: probe, do: request, method: GET,
     path: "/convertigo/fullsync/notes/_changes?descending=true&limit=1"}
  - {at: 20s, every: 1ms, times: $N, who: probe, do: request, method: GET,
     path: "/convertigo/fullsync/notes/_all_docs?skip=$n&limit=1"}

expect:
  - {who: hub, event: sent, count: $(3 * N)}
