name: Both transports recover from a failover, with and without encryption
protocol: migratorydata
duration: 30s

nodes:
  hub: {role: server, count: 3, link: lan, options: {delivery: guaranteed, entitlement: jwt}}
  feed: {role: client, link: lan, options: {servers: hub.2, jwt: {pub: [/news/*]}}}
  plain: &reader
    role: client
    count: 4
    link: {latency: 20ms}
    options: &options {jwt: {sub: [/news/*], expires_in: 20s}}
  secure: {<<: *reader, options: {<<: *options, encryption: true}}
  polling: {<<: *reader, options: {<<: *options, transport: http}}
  both: {<<: *reader, options: {<<: *options, transport: http, encryption: true}}

groups: {reader: [plain, secure, polling, both]}

timeline:
  - {who: reader, do: subscribe, subject: /news/world}
  - {who: [feed, reader], do: connect}
  - {at: 2s, every: 500ms, times: 40, who: feed, do: publish, subject: /news/world, size: 2KiB, compressed: true}
  - {at: 8s, who: hub.0, do: crash}

expect:
  - delivered == 640
  - missed == 0
  - {who: reader, event: status, where: {code: TOKEN_UPDATED}}
