# Run this with `squall run FILE`. `squall explain convertigo` lists the options, actions and events.
name: Notes that are written offline reach the other devices
protocol: convertigo
duration: 5m
params: {devices: 3}

nodes:
  hub: {role: server, options: {sequences: {login: {login_as: user}}, databases: {notes: {documents: {count: 20}}}}}
  device: {role: client, count: $devices, link: lte, options: {default_database: notes}}

timeline:
  - {at: 1s, who: device, do: call, requestable: .login, params: {user: alice},
     then: {requestable: "fs://.sync", params: {continuous: true}}}
  - {at: 10s, who: device.0, do: offline, for: 1m}
  - {at: 20s, who: device.0, do: call, requestable: "fs://.post", params: {_id: list, text: milk}}

expect:
  - {at: 1m, check: diverged > 0}
  - {who: device, event: stored, where: {id: list}}
  - diverged == 0
