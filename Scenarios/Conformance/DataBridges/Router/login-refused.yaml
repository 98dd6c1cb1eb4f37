name: An unknown key, a forged signature and an old one are refused
include: [../Parts/probe.yaml]
duration: 2m

timeline:
  - {who: probe, do: request, socket: login, path: /auth, data: "{}", headers: {x-api-key: not-$key}}
  - {who: probe, do: expect, socket: login, frame: response, code: 400-499, rule: databridges.login.credential}
  - {who: probe, do: request, socket: login, path: /auth, data: "{}", sign: forged}
  - {who: probe, do: expect, socket: login, frame: response, code: 400-499, rule: databridges.login.credential}
  - {who: probe, do: request, socket: login, path: /auth, data: "{}", sign: stale}
  - {who: probe, do: expect, socket: login, frame: response, code: 400-499, rule: databridges.login.credential}
