name: The five profiles, each on a chain of 120 phones
description: >
  Each chain has its own API key. A broadcast goes as far as its profile's hop limit. After 45 minutes a late phone joins
  each chain, and gets the message unless its time to live is over. Try --set table=revised, whose limits are lower.
protocol: bridgefy
duration: 1h
params: {table: classic}
world: {radio: ideal}

nodes:
  standard: {role: phone, count: 120, place: &chain {line: 20}, options: {profile: standard, profile_table: $table, api_key: a}}
  dense: {role: phone, count: 120, place: *chain, options: {profile: high_density_network, profile_table: $table, api_key: b}}
  sparse: {role: phone, count: 120, place: *chain, options: {profile: sparse_network, profile_table: $table, api_key: c}}
  long: {role: phone, count: 120, place: *chain, options: {profile: long_reach, profile_table: $table, api_key: d}}
  short: {role: phone, count: 120, place: *chain, options: {profile: short_reach, profile_table: $table, api_key: e}}
groups:
  late: [standard.0, dense.0, sparse.0, long.0, short.0]
  early: [standard.1-119, dense.1-119, sparse.1-119, long.1-119, short.1-119]

timeline:
  - {who: early, do: start}
  - {at: 1m, who: [standard.1, dense.1, sparse.1, long.1, short.1], do: send, mode: broadcast, data: Hello}
  - {at: 45m, who: late, do: start}

expect:
  - {who: standard, check: delivered == 101}
  - {who: dense, check: delivered == 51}
  - {who: sparse, check: delivered == 101}
  - {who: long, check: delivered == 119}
  - {who: short, check: delivered == 50}
  - {who: short.0, event: message, count: 0}
