name: A request that is not HTTP is refused
include: [../Parts/one-socket.yaml]
duration: 60s

timeline:
  - {who: probe, do: open, socket: raw}
  - {who: probe, do: send, socket: raw, frame: raw, data: "what is this\r\n\r\n"}
  - {who: probe, do: expect, socket: raw, frame: end, rule: http.request.refusal}

expect:
  - {violates: http.message.syntax, who: probe}
