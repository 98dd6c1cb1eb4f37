name: A long capture of an audience that comes and goes
protocol: eventflit
duration: $duration
params: {duration: 950s}

nodes:
  hub: {role: server, link: lan}
  api: {role: backend, link: lan}
  viewer: {role: client, count: 500, link: lan}

timeline:
  - {over: 1s, who: viewer, do: connect}
  - {who: viewer, do: subscribe, channel: private-scores}
  - {at: 2s, every: 1s, who: api, do: publish, channel: private-scores, event: goal, size: 200B}
  - {at: 5s, every: 1s, who: 5 of viewer, do: reset}
