name: A session lasts while it is used, and no longer
include: [../Parts/probe.yaml]
duration: $(session_timeout * 3 + 1m)

timeline:
  - {who: probe, do: request, path: $base/projects/app/.json, data: "user=alice&__sequence=login&__uuid=probe",
     headers: {Content-Type: application/x-www-form-urlencoded}}
  - {who: probe, do: expect, frame: response, code: 200}
  - {who: probe, do: wait, time: $(session_timeout * 0.6)}
  - &use {who: probe, do: request, path: $base/fullsync/private/, headers: {Cookie: <cookie>}}
  - {who: probe, do: expect, frame: response, code: 200, rule: convertigo.session.expires}
  - {who: probe, do: wait, time: $(session_timeout * 0.6)}
  - *use
  - {who: probe, do: expect, frame: response, code: 200, rule: convertigo.session.expires}
  - {who: probe, do: wait, time: $(session_timeout * 1.1)}
  - *use
  - {who: probe, do: expect, frame: response, code: 403, rule: convertigo.session.expires}
