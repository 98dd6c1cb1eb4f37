name: What REST produces reaches a subscriber
description: Under serve, with --listen hub=8800, curl can produce and consume too.
protocol: migratorydata
duration: 10m

nodes:
  hub: {role: server, options: &cluster {delivery: guaranteed}}
  member: {role: server, count: 2, link: lan, options: *cluster}
  app: {role: client, link: lte, options: {servers: member}}
  script: {role: peer}

timeline:
  - {who: app, do: connect}
  - {who: app, do: subscribe, subject: /crm/qa, history: 10}
  - {at: 1s, who: script, do: request, path: "/rest/produce?token=t&subject=/crm/qa", data: Welcome}
  - {at: 1s, who: script, do: expect, frame: response, code: 200, match: {status: OK}}

expect:
  - {who: app, event: message, where: {data: Welcome}, count: 1}
  - duplicated == 0
