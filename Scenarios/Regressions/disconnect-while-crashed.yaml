name: A client that is disconnected while it is down has nothing to recover
tags: [regression]
protocol: eventflit
duration: 2m
nodes: {hub: {role: server}, app: {role: client}}
timeline:
  - {who: app, do: connect}
  - {at: 5s, for: 10s, who: hub, do: crash}
  - {at: 6s, for: 10s, who: app, do: crash}
  - {at: 7s, who: app, do: disconnect}
expect: [unrecovered == 0]
