name: One request reaches several channels, and a batch delivers each event
include: [../Parts/one-socket.yaml]
duration: 60s

timeline:
  - {who: probe, do: send, data: {event: "<dialect>:subscribe", data: {channel: squall-left}}}
  - {who: probe, do: expect, match: {event: "<dialect>_internal:subscription_succeeded", channel: squall-left},
     rule: eventflit.subscribe.answered}
  - {who: probe, do: send, data: {event: "<dialect>:subscribe", data: {channel: squall-right}}}
  - {who: probe, do: expect, match: {event: "<dialect>_internal:subscription_succeeded", channel: squall-right},
     rule: eventflit.subscribe.answered}
  - {who: probe, do: request, socket: api, path: /apps/$app_id/events, sign: valid,
     data: {name: both, channels: [squall-left, squall-right], data: "{}"}}
  - {who: probe, do: expect, socket: api, frame: response, code: 200, rule: eventflit.api.publishes}
  - {who: probe, do: expect, match: {event: both, channel: squall-left}, rule: eventflit.event.delivered}
  - {who: probe, do: expect, match: {event: both, channel: squall-right}, rule: eventflit.event.delivered}
  - {who: probe, do: request, socket: api, path: /apps/$app_id/batch_events, sign: valid,
     data: {batch: [{name: one, channel: squall-left, data: "1"}, {name: two, channel: squall-right, data: "2"}]}}
  - {who: probe, do: expect, socket: api, frame: response, code: 200, rule: eventflit.api.publishes}
  - {who: probe, do: expect, match: {event: one, data: "1"}, rule: eventflit.event.delivered}
  - {who: probe, do: expect, match: {event: two, data: "2"}, rule: eventflit.event.delivered}
