name: A session key opens one socket
include: [../Parts/ann.yaml]
duration: 2m

timeline:
  - {who: probe, do: request, socket: again, path: $door&sessionkey=<pass>,
     headers: {Upgrade: websocket, Connection: Upgrade, Sec-WebSocket-Version: 13,
               Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==}}
  - {who: probe, do: expect, socket: again, frame: response, code: 400-499, rule: databridges.connect.session-key}
