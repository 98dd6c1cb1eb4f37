name: A cache channel's joiner gets a miss, or the last event
include: [../Parts/two-sockets.yaml]
duration: 60s
params: {dialect: pusher}

timeline:
  # The name is new in each run, since a cache lasts.
  - {who: probe, do: send, data: {event: "<dialect>:subscribe", data: {channel: "cache-squall-<main_id>"}}}
  - {who: probe, do: expect,
     match: {event: "<dialect>_internal:subscription_succeeded", channel: "cache-squall-<main_id>"},
     rule: eventflit.subscribe.answered}
  - {who: probe, do: expect, match: {event: "pusher:cache_miss"}, rule: eventflit.cache.answered}
  - {who: probe, do: request, socket: api, path: /apps/$app_id/events, sign: valid,
     data: {name: score, channels: ["cache-squall-<main_id>"], data: "2:1"}}
  - {who: probe, do: expect, socket: api, frame: response, code: 200, rule: eventflit.api.publishes}
  - {who: probe, do: send, socket: other,
     data: {event: "<dialect>:subscribe", data: {channel: "cache-squall-<main_id>"}}}
  - {who: probe, do: expect, socket: other,
     match: {event: "<dialect>_internal:subscription_succeeded", channel: "cache-squall-<main_id>"},
     rule: eventflit.subscribe.answered}
  - {who: probe, do: expect, socket: other, match: {event: score, data: "2:1"}, rule: eventflit.cache.answered}
