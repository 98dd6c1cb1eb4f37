name: Queries show channels and users as they stand
include: [../Parts/one-socket.yaml]
duration: 60s

timeline:
  - {who: probe, do: send, sign: valid,
     data: {event: "<dialect>:subscribe", data: {channel: presence-squall-d, channel_data: '{"user_id":"alice"}'}}}
  - {who: probe, do: expect, match: {event: "<dialect>_internal:subscription_succeeded", channel: presence-squall-d},
     rule: eventflit.subscribe.answered}
  - {who: probe, do: request, socket: api, path: "/apps/$app_id/channels?filter_by_prefix=presence-&info=user_count",
     sign: valid}
  - {who: probe, do: expect, socket: api, frame: response, code: 200,
     match: {channels: {presence-squall-d: {user_count: 1}}}, rule: eventflit.api.queries}
  - {who: probe, do: request, socket: api, path: "/apps/$app_id/channels/presence-squall-d", sign: valid}
  - {who: probe, do: expect, socket: api, frame: response, code: 200, match: {occupied: true},
     rule: eventflit.api.queries}
  - {who: probe, do: request, socket: api, path: "/apps/$app_id/channels/squall-nobody", sign: valid}
  - {who: probe, do: expect, socket: api, frame: response, code: 200, match: {occupied: false},
     rule: eventflit.api.queries}
  - {who: probe, do: request, socket: api, path: "/apps/$app_id/channels/presence-squall-d/users", sign: valid}
  - {who: probe, do: expect, socket: api, frame: response, code: 200, match: {users: [{id: alice}]},
     rule: eventflit.api.queries}
