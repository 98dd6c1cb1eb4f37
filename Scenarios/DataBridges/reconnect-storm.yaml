name: A reconnect storm meets the connection limit
description: >
  A router that serves 200 clients restarts. Another 50 arrive while it is down, so that 250 compete for its places.
  Those left over back off until they give up. With --set defect=retry_at_once, as on iOS, the regulars
  use up their attempts before the router is back.
protocol: databridges
duration: 6m
tags: [failover]
params: {defect: none}

nodes:
  hub: {role: router, options: {max_connections: 200}}
  regular: {role: client, count: 200, link: lan, defects: [$defect]}
  newcomer: {role: client, count: 50, link: lan, options: {retry_first_login: true}}

groups:
  everyone: [regular, newcomer]

timeline:
  - {over: 5s, who: regular, do: connect}
  - {at: 6s, who: regular, do: subscribe, channel: prices}
  - {at: 20s, for: 5s, who: hub, do: crash}
  - {at: 22s, over: 3s, who: newcomer, do: connect}

expect:
  - {between: [10s, 20s], check: connected == 200}
  - {between: [40s, 6m], check: connected == 200}
  - {who: hub, between: [0s, 6m], check: connected <= 200}
  - {who: everyone, event: error, where: {code: ERR_CONCURRENT_CONNECTION_LIMIT}, share: "== 20%"}
  - {who: everyone, event: state, where: {to: reconnect_failed}, share: "== 20%"}
  - {between: [20s, 6m], check: connect_attempts.peak < 150}
