name: A signed-in user gets its own events, and a forged sign-in fails
include: [../Parts/two-sockets.yaml]
duration: 60s
params: {dialect: pusher}

timeline:
  - {who: probe, do: send, sign: valid, data: {event: "pusher:signin", data: {user_data: '{"id":"squall"}'}}}
  - {who: probe, do: expect, match: {event: "pusher:signin_success"}, rule: eventflit.signin.signature}
  - {who: probe, do: send, data: {event: "<dialect>:subscribe", data: {channel: "#server-to-user-squall"}}}
  - {who: probe, do: expect,
     match: {event: "<dialect>_internal:subscription_succeeded", channel: "#server-to-user-squall"},
     rule: eventflit.subscribe.answered}
  - {who: probe, do: request, socket: api, path: /apps/$app_id/events, sign: valid,
     data: {name: personal, channels: ["#server-to-user-squall"], data: "{}"}}
  - {who: probe, do: expect, match: {event: personal}, rule: eventflit.event.delivered}
  - {who: probe, do: send, socket: other, sign: forged,
     data: {event: "pusher:signin", data: {user_data: '{"id":"squall"}'}}}
  - {who: probe, do: expect, socket: other, absent: true, within: 500ms, match: {event: "pusher:signin_success"},
     rule: eventflit.signin.signature}
