name: A request with a wrong or old signature is refused
include: [../Parts/probe.yaml]
duration: 60s

timeline:
  - {who: probe, do: request, socket: api, path: /apps/$app_id/events, sign: forged,
     data: {name: forged, channels: [squall-api], data: "{}"}}
  - {who: probe, do: expect, socket: api, frame: response, code: 400-499, rule: eventflit.api.signature}
  - {who: probe, do: request, socket: api, path: /apps/$app_id/events, sign: stale,
     data: {name: stale, channels: [squall-api], data: "{}"}}
  - {who: probe, do: expect, socket: api, frame: response, code: 400-499, rule: eventflit.api.signature}
