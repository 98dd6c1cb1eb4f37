name: Global and per-channel bindings, and unbinding
protocol: eventflit
duration: 10s
tags: [guide]

nodes:
  hub: {role: server, options: {client_events: false}}
  api: {role: backend}
  app: {role: client, options: {debug_log: true}}
  plain: {role: client, options: {attempt_to_return_json_object: false}}

timeline:
  - {who: [app, plain], do: bind, id: price, channel: stocks, event: new-price}
  - {who: app, do: bind, id: ready, channel: stocks, event: "eventflit:subscription_succeeded"}
  - {who: app, do: bind, id: all}
  - {who: [app, plain], do: connect}
  - {who: [app, plain], do: subscribe, channel: stocks}
  - {who: app, do: subscribe, channel: private-desk}
  - {at: 1s, every: 2s, times: 3, who: api, do: publish, channel: stocks, event: new-price, data: {price: $n}}
  - {at: 1.5s, who: app, do: publish, channel: private-desk, event: client-order}
  - {at: 2s, who: app, do: unbind_all}
  - {at: 4s, who: app, do: unbind, id: price}
  - {at: 4s, who: plain, do: unbind_all, channel: stocks}

expect:
  - {who: app, event: callback, where: {id: ready}, count: 1}
  - {who: app, event: callback, where: {id: price, form: json}, field: data.price, sequence: [0, 1]}
  - {who: plain, event: callback, field: form, sequence: [text, text]}
  - who: app
    event: callback
    where: {id: all}
    field: data.event
    sequence: ["eventflit:subscription_succeeded", "eventflit:subscription_succeeded", new-price, "eventflit:error"]
  - {who: app, event: callback, where: {id: all, data.data.message: Client events are turned off}, count: 1}
  - {who: app, event: debug_log}
  - {who: plain, event: debug_log, count: 0}
  - delivered == 6
