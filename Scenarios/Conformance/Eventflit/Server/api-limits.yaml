name: Requests that are malformed or too large are refused
include: [../Parts/probe.yaml]
duration: 60s
params:
  line: 0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef
  kib: $line$line$line$line$line$line$line$line$line$line$line$line$line$line$line$line

timeline:
  - {who: probe, do: request, socket: api, path: "/apps/$app_id/channels/squall-api/users", sign: valid}
  - {who: probe, do: expect, socket: api, frame: response, code: 400, otherwise: continue, rule: eventflit.api.limits}
  - {who: probe, do: request, socket: api, path: /apps/$app_id/events, sign: valid, data: {name: nowhere, data: "{}"}}
  - {who: probe, do: expect, socket: api, frame: response, code: 400-499, otherwise: continue,
     rule: eventflit.api.limits}
  - {who: probe, do: request, socket: api, path: /apps/$app_id/events, sign: valid,
     data: {name: large, channels: [squall-api], data: $kib$kib$kib$kib$kib$kib$kib$kib$kib$kib$kib$kib}}
  - {who: probe, do: expect, socket: api, frame: response, code: 413, rule: eventflit.api.limits}
