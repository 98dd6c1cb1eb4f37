# The private channels of one client that wait for their tokens at once.
protocol: databridges
duration: 40s
params: {N: 1500}
nodes:
  hub: {role: router, options: {max_channels: $N}}
  app: {role: client, link: lan, options: {access_token: ask}}
timeline:
  - {who: app, do: connect}
  - {at: 3s, burst: $N, who: app, do: subscribe, channel: "pvt:c-$n"}
  - {at: 5s, every: 1ms, times: $N, who: app, do: give_token, target: "pvt:c-$n"}
expect:
  - {who: app, event: subscribe_success, count: $N}
