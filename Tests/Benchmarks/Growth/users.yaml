# N users sign in, and each is sent a message.
protocol: eventflit
duration: 60s
params: {N: 600}
nodes:
  hub: {role: server, options: {dialect: pusher}}
  api: {role: backend}
  v: {role: client, count: $N, link: lan, options: {user_id: u$index}}
timeline:
  - {over: 2s, who: v, do: connect}
  - {at: 3s, over: 5s, who: v, do: sign_in}
  - {at: 10s, every: 1ms, times: $N, who: api, do: send_to_user, user_id: u$n, event: e, size: 50B}
expect:
  - {who: v, event: message, count: 1}
