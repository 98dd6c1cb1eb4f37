name: A request that is not HTTP is refused
include: [../Parts/probe.yaml]
duration: 60s

timeline:
  - {who: probe, do: open}
  - {who: probe, do: send, frame: raw, data: "what is this\r\n\r\n"}
  - {who: probe, do: expect, frame: end, rule: http.request.refusal}

expect:
  - {violates: http.message.syntax, who: probe}
