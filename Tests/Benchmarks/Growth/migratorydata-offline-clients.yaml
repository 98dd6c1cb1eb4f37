# The clients with external tokens, who come, go, and are then owed a notification each.
protocol: migratorydata
duration: 40s
params: {N: 1000}
nodes:
  hub: {role: server, count: 3, link: lan}
  feed: {role: client, link: lan}
  app: {role: client, count: $N, link: lan, options: {external_token: t-$index}}
timeline:
  - {who: app, do: subscribe, subject: /news}
  - {at: 3s, over: 5s, who: [feed, app], do: connect}
  - {at: 12s, over: 5s, who: app, do: pause}
  - {at: 30s, who: feed, do: publish, subject: /news, data: hello}
expect:
  - {who: hub, event: offline_notification, count: $N, share: ">= 33%"}
