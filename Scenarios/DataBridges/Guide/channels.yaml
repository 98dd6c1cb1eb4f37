name: Channels are subscribed to or connected to, and what a library refuses has its code
protocol: databridges
duration: 20s
params: {defect: none}

nodes:
  hub: {role: router}
  app: {role: client, link: {latency: 10ms}, defects: [$defect], options: {min_reconnection_delay: 1s}}
  idle: {role: client}
  clumsy: {role: client, link: {latency: 10ms}, defects: [$defect], options: {access_token: none}}

timeline:
  - {who: [app, clumsy], do: connect}
  - {who: [app, clumsy, idle], do: subscribe, channel: news}
  - {who: [app, clumsy, idle], do: connect_channel, channel: inbox}
  - {who: idle, do: unsubscribe, channel: news}
  - {who: idle, do: disconnect_channel, channel: inbox}
  - {who: idle, do: publish, channel: news, event: note}

  - {at: 1s, who: app, do: publish, channel: news, event: note, data: hello, sequence: 7}
  - {at: 2s, who: app, do: list}
  - {at: 2s, who: app, do: get_name, channel: news}
  - {at: 2s, every: 3500ms, times: 2, who: app, do: is_online, channel: news}
  - {at: 5s, who: app, do: reset}
  - {at: 10s, who: app, do: unsubscribe, channel: news}
  - {at: 10s, who: app, do: disconnect_channel, channel: inbox}

  - {at: 3s, who: clumsy, do: subscribe, channel: "own:prefix"}
  - {at: 3s, who: clumsy, do: subscribe, channel: a123456789b123456789c123456789d123456789e123456789f123456789g1234}
  - {at: 3s, who: clumsy, do: subscribe, channel: news}
  - {at: 3s, who: clumsy, do: subscribe, channel: "pvt:vault"}
  - {at: 3s, who: clumsy, do: connect_channel, channel: with space}
  - {at: 3s, who: clumsy, do: connect_channel, channel: inbox}
  - {at: 3s, who: clumsy, do: publish, channel: news, event: "dbridges:mine"}
  - {at: 3s, who: clumsy, do: unsubscribe, channel: other}
  - {at: 3s, who: clumsy, do: unsubscribe, channel: inbox}
  - {at: 3s, who: clumsy, do: disconnect_channel, channel: other}
  - {at: 3s, who: clumsy, do: disconnect_channel, channel: news}
  - {at: 4s, every: 1ms, times: 2, who: clumsy, do: unsubscribe, channel: news}
  - {at: 5s, every: 1ms, times: 2, who: clumsy, do: disconnect_channel, channel: inbox}

expect:
  - {who: [app, clumsy], event: message, where: {channel: news, name: note, data: hello, sequence: 7}, count: 1}
  - {who: app, event: reply, where: {data.0.type: subscribed, data.1.type: connected, data.1.isonline: true}}
  - {who: app, event: reply, where: {function: get_name, data: news}}
  - {who: app, event: reply, where: {function: is_online}, field: data, sequence: [true, false]}
  - {who: app, event: channel_online, field: channel, sequence: [news, inbox, news, inbox]}
  - {who: app, event: channel_offline, field: channel, sequence: [news, inbox]}
  - {who: app, event: channel_removed, field: channel, sequence: [news, inbox]}
  - {who: app, event: subscribe_success, count: 1}
  - {who: app, event: resubscribe_success, count: 1}
  - {who: app, event: unsubscribe_success, count: 1}
  - {who: app, event: connect_success, count: 1}
  - {who: app, event: reconnect_success, count: 1}
  - {who: app, event: disconnect_success, count: 1}
  - {who: idle, event: error, where: {code: NETWORK_DISCONNECTED}, count: 5}
  - who: clumsy
    event: error
    field: code
    sequence: [INVALID_CHANNELNAME, INVALID_CHANNELNAME_LENGTH, CHANNEL_ALREADY_SUBSCRIBED,
               INVALID_ACCESSTOKEN_FUNCTION, INVALID_CHANNELNAME, CHANNEL_ALREADY_CONNECTED, INVALID_SUBJECT,
               CHANNEL_NOT_SUBSCRIBED, INVALID_CHANNEL_TYPE, INVALID_CHANNEL, INVALID_CHANNEL_TYPE,
               UNSUBSCRIBE_ALREADY_INITIATED, DISCONNECT_ALREADY_INITIATED]
