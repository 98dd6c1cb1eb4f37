name: A handshake with no key is refused
include: [../Parts/probe.yaml]
duration: 60s

timeline:
  - {who: probe, do: open}
  - {who: probe, do: send, frame: raw,
     data: "GET $door HTTP/1.1\r\nHost: <host>\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n\r\n"}
  - {who: probe, do: expect, frame: response, code: 400-499, rule: websocket.handshake.accept}

expect:
  - {violates: websocket.handshake.request, who: probe}
