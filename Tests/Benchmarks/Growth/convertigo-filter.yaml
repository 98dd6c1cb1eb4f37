# Documents that one feed passes through a filter function.
protocol: convertigo
duration: 60s
params: {N: 2000}

nodes:
  hub:
    role: server
    options:
      databases:
        notes:
          access: open
          documents:
            - {count: $N, body: {k: "{n}"}}
            - {body: {_id: _design/app, filters: {last: "function (doc) { return doc.k === 0; }"}}}
  probe: {role: peer}

timeline:
  - {who: probe, do: request, method: GET, path: "/convertigo/fullsync/notes/_changes?filter=app/last"}
  - {who: probe, do: expect, frame: response, code: 200, match: {results: [{id: doc-0}]}}

expect:
  - {who: probe, event: done}
