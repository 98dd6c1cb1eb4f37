# What the server's suites share. With --target hub=HOST:PORT, a real server takes the hub's place.
# It must have what these options declare, and must not have seen the suite before.
# The replication suite needs only the database open, at the path in db. Any peer of CouchDB's protocol can take it.
protocol: convertigo
tags: [conformance]
params:
  base: /convertigo
  db: /convertigo/fullsync/open
  session_timeout: 1m
  # For the simulated hub.
  defect: none

nodes:
  hub:
    role: server
    defects: [$defect]
    options:
      session_timeout: $session_timeout
      sequences: {login: {login_as: user}, echo: {reply: {said: "{text}"}}}
      databases:
        open: {access: open}
        private: {documents: [{owner: alice, body: {_id: hers}}, {owner: bob, body: {_id: his}}]}
  probe: {role: peer}

timeline:
  - {when: {who: probe, event: done}, after: 50ms, do: stop}
