name: A call is answered in JSON or XML, and an error is a document
include: [../Parts/probe.yaml]
duration: 1m

timeline:
  # The iOS SDK escapes every byte.
  - {who: probe, do: request, path: $base/projects/app/.json, data: "%74%65%78%74=%68%69&__sequence=echo&__uuid=probe",
     headers: &form {Content-Type: application/x-www-form-urlencoded}}
  - {who: probe, do: expect, frame: response, code: 200, match: {said: hi}, rule: convertigo.reply.syntax}
  - {who: probe, do: request, path: $base/projects/app/.pxml, data: "text=%3C%26&__sequence=echo&__uuid=probe", headers: *form}
  - {who: probe, do: expect, frame: response, code: 200, rule: convertigo.reply.syntax}
  - {who: probe, do: request, path: $base/projects/app/.json, data: "__sequence=unknown&__uuid=probe", headers: *form}
  - {who: probe, do: expect, frame: response, code: 200, match: {error: {attr: {type: c8o}}}, rule: convertigo.reply.syntax}
