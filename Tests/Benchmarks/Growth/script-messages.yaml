# A script sends N pings, and waits for each pong.
protocol: eventflit
duration: 60s
params: {N: 2000}
nodes:
  hub: {role: server}
  probe: {role: peer}
timeline:
  - {who: probe, do: open, path: "/app/app-key?protocol=7"}
  - {at: 1s, every: 1ms, times: $N, who: probe, do: send, data: {event: "eventflit:ping"}}
  - {at: 1s, every: 1ms, times: $N, who: probe, do: expect, match: {event: "eventflit:pong"}}
expect:
  - {who: probe, event: answered, count: ">= $N"}
