name: A subscriber gets events until it leaves
include: [../Parts/one-socket.yaml]
duration: 60s

timeline:
  - {who: probe, do: send, data: {event: "<dialect>:subscribe", data: {channel: squall-public}}}
  - {who: probe, do: expect, match: {event: "<dialect>_internal:subscription_succeeded", channel: squall-public},
     rule: eventflit.subscribe.answered}
  - {who: probe, do: request, socket: api, path: /apps/$app_id/events, sign: valid,
     data: {name: first, channels: [squall-public], data: "é \"quoted\" 🍩"}}
  - {who: probe, do: expect, socket: api, frame: response, code: 200, rule: eventflit.api.publishes}
  - {who: probe, do: expect, match: {event: first, channel: squall-public, data: "é \"quoted\" 🍩"},
     rule: eventflit.event.delivered}
  - {who: probe, do: send, data: {event: "<dialect>:unsubscribe", data: {channel: squall-public}}}
  # Leaving is never acknowledged.
  - {who: probe, do: wait, time: 500ms}
  - {who: probe, do: request, socket: api, path: /apps/$app_id/events, sign: valid,
     data: {name: second, channels: [squall-public], data: "{}"}}
  - {who: probe, do: expect, socket: api, frame: response, code: 200, rule: eventflit.api.publishes}
  - {who: probe, do: expect, absent: true, within: 500ms, match: {event: second}, rule: eventflit.event.subscribed-only}
