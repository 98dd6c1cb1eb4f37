name: Bindings get payloads and metadata, until they are unbound
protocol: databridges
duration: 10s

nodes:
  hub: {role: router}
  api: {role: backend}
  app: {role: client}
  bob: {role: client}

timeline:
  - {who: app, do: bind, id: states, object: connection, event: state_change}
  - {who: app, do: bind, id: one, object: channel, channel: "prs:room", event: note}
  - {who: app, do: bind, id: any, object: channel, event: note}
  - {who: app, do: bind, id: joins, object: channel, event: "dbridges:participant.joined"}
  - {who: app, do: bind_all, id: all, object: channel, channel: news}
  - {who: app, do: bind_all, id: servers, object: rpc}
  - {who: app, do: bind, id: queue, object: cf, event: cf.callee.queue.exceeded}
  - {who: [app, bob], do: connect}
  - {who: app, do: subscribe, channel: "prs:room"}
  - {who: app, do: subscribe, channel: news}
  - {who: app, do: connect_channel, channel: inbox}
  - {who: app, do: rpc_connect, server: calc}
  - {at: 1s, for: 4s, who: bob, do: subscribe, channel: "prs:room"}
  - {at: 2s, who: bob, do: publish, channel: "prs:room", event: note, data: hello, sequence: 7}
  - {at: 3s, every: 2s, times: 2, who: api, do: publish, channel: news, event: note, data: $n}
  - {at: 4s, who: app, do: unbind, event: note}
  - {at: 4s, who: app, do: unbind_all, id: all}

  - {at: 6s, who: app, do: bind, id: x, object: connection, event: exploded}
  - {at: 6s, who: app, do: bind, id: "", object: channel, event: note}
  - {at: 6s, who: app, do: bind, id: x, object: channel, channel: inbox, event: note}

expect:
  - {who: app, event: callback, where: {id: states}, field: data.payload.current, sequence: [connecting, connected]}
  - {who: app, event: callback, where: {id: one, data.payload: hello, data.metadata.sourcesysid: bob,
                                        data.metadata.sqnum: 7, data.metadata.intime: 1767225602000}, count: 1}
  - {who: app, event: callback, where: {id: any}, field: data.metadata.channelname, sequence: ["prs:room", news]}
  - {who: app, event: callback, where: {id: joins, data.payload.libtype: swift, data.payload.sourceipv4: 10.0.0.4}}
  - {who: app, event: callback, where: {id: all}, field: name,
     sequence: ["dbridges:subscribe.success", "dbridges:channel.online", note]}
  - {who: app, event: callback, where: {id: servers, data.metadata.servername: calc}, field: name,
     sequence: ["dbridges:rpc.server.connect.success", "dbridges:rpc.server.online"]}
  - {who: app, event: member_removed, field: member, sequence: [bob]}
  - {who: app, event: message, count: 3}
  - {who: app, event: error, field: code, sequence: [INVALID_EVENTNAME, INVALID_CALLBACK, INVALID_CHANNEL_TYPE_BINDING]}
