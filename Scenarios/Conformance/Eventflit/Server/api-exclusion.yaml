name: A publish leaves out the socket that it names
include: [../Parts/two-sockets.yaml]
duration: 60s

timeline:
  - {who: probe, do: send, data: {event: "<dialect>:subscribe", data: {channel: squall-except}}}
  - {who: probe, do: expect, match: {event: "<dialect>_internal:subscription_succeeded", channel: squall-except},
     rule: eventflit.subscribe.answered}
  - {who: probe, do: send, socket: other, data: {event: "<dialect>:subscribe", data: {channel: squall-except}}}
  - {who: probe, do: expect, socket: other,
     match: {event: "<dialect>_internal:subscription_succeeded", channel: squall-except},
     rule: eventflit.subscribe.answered}
  - {who: probe, do: request, socket: api, path: /apps/$app_id/events, sign: valid,
     data: {name: news, channels: [squall-except], data: "{}", socket_id: "<main_id>"}}
  - {who: probe, do: expect, socket: other, match: {event: news}, rule: eventflit.event.delivered}
  - {who: probe, do: expect, absent: true, within: 500ms, match: {event: news}, rule: eventflit.api.exclusion}
