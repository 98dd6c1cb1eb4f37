# What every scenario of the router suite shares. With --target hub=HOST:PORT, a real router takes the hub's place.
protocol: databridges
tags: [conformance]
params:
  key: app-key
  secret: app-secret
  # The revision of Engine.IO: 3 or 4.
  eio: 3
  # For the simulated hub.
  defect: none
  door: /socket.io/?version=1.1&libtype=squall&cf=true&transport=websocket&EIO=$eio
  # Revision 4 asks for the namespace with the packet 40. In revision 3 this comes to 6, which does nothing.
  hello: $(34 * eio - 96)

nodes:
  hub:
    role: router
    defects: [$defect]
    options: {key: $key, secret: $secret}
  probe: {role: peer, options: {key: $key, secret: $secret}}

timeline:
  - {when: {who: probe, event: done}, after: 50ms, do: stop}
