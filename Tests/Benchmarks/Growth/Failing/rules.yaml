# A server breaks three rules for every client, two of them late in the run. Only the run that passes expects that.
protocol: eventflit
duration: 60s
params: {wrong: 0}
nodes:
  hub: {role: server, defects: [object_data, roster_omits_joiner, ignore_unsubscribe]}
  api: {role: backend}
  v: {role: client, count: 1000, link: lan}
timeline:
  - {over: 2s, who: v, do: connect}
  - {at: 3s, for: 48.5s, who: v, do: subscribe, channel: c}
  - {at: 10s, every: 1s, times: 45, who: api, do: publish, channel: c, event: e, size: 100B}
  - {at: 50s, who: v, do: subscribe, channel: presence-$(index // 2)}
expect:
  - {violates: eventflit.message.string-data, between: [0s, $(60 - wrong*59)s]}
  - {violates: eventflit.presence.roster, between: [0s, $(60 - wrong*59)s]}
  - {violates: eventflit.event.subscribed-only, between: [0s, $(60 - wrong*59)s]}
