# Opens the socket "main" with a token that allows everything.
include: [probe.yaml]

timeline:
  - {who: probe, do: open, path: /socket}
  - {who: probe, do: send, sign: valid, message: {type: hello, token: {expires_in: 3600, permissions: {all: ["/*"]}}}}
  - {who: probe, do: expect, message: {type: welcome, verdict: ok, reason: TOKEN_VALID, delivery: guaranteed}}
