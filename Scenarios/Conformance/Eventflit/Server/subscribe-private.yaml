name: A private channel needs a valid signature
include: [../Parts/two-sockets.yaml]
duration: 60s

timeline:
  - {who: probe, do: send, sign: valid, data: {event: "<dialect>:subscribe", data: {channel: private-squall}}}
  - {who: probe, do: expect, match: {event: "<dialect>_internal:subscription_succeeded", channel: private-squall},
     rule: eventflit.subscribe.answered}
  - {who: probe, do: send, socket: other, sign: forged,
     data: {event: "<dialect>:subscribe", data: {channel: private-squall}}}
  # Servers word the refusal in several ways, so any answer will do here. The rules judge an acknowledgement.
  - {who: probe, do: expect, socket: other, rule: eventflit.subscribe.answered}
  - {who: probe, do: request, socket: api, path: /apps/$app_id/events, sign: valid,
     data: {name: secret, channels: [private-squall], data: "{}"}}
  - {who: probe, do: expect, match: {event: secret}, rule: eventflit.event.delivered}
  - {who: probe, do: expect, socket: other, absent: true, within: 500ms, match: {event: secret},
     rule: eventflit.subscribe.signature}
