name: Encrypted data passes through unread
include: [../Parts/one-socket.yaml]
duration: 60s
params: {dialect: pusher}

timeline:
  - {who: probe, do: send, sign: valid, data: {event: "<dialect>:subscribe", data: {channel: private-encrypted-squall}}}
  - {who: probe, do: expect,
     match: {event: "<dialect>_internal:subscription_succeeded", channel: private-encrypted-squall},
     rule: eventflit.subscribe.answered}
  - {who: probe, do: request, socket: api, path: /apps/$app_id/events, sign: valid,
     data: {name: sealed, channels: [private-encrypted-squall], data: '{"nonce":"AAEC","ciphertext":"xzI1"}'}}
  - {who: probe, do: expect, match: {event: sealed, data: {nonce: AAEC, ciphertext: xzI1}},
     rule: eventflit.event.delivered}
