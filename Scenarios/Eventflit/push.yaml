name: Push registration, interests and notifications
protocol: eventflit
duration: 5m
tags: [guide]

nodes:
  hub: {role: server}
  push: {role: gateway}
  api: {role: backend}
  phone: {role: client, link: {latency: 20ms}}
  wrong: {role: client, options: {key: another-app}}

timeline:
  # Interests wait for the client id.
  - {who: phone, do: subscribe_interest, interest: donuts}
  - {at: 1s, who: [phone, wrong], do: register, token: a1b2 c3d4}
  - {at: 5s, who: api, do: notify, interests: [donuts, tea], data: Fresh ones}
  - {at: 10s, who: phone, do: unsubscribe_interest, interest: donuts}
  - {at: 15s, who: api, do: notify, interests: donuts, data: Nobody hears this}
  # A change is sent again until the gateway is back, and a notification waits for the phone.
  - {at: 20s, for: 10s, who: push, do: crash}
  - {at: 21s, who: phone, do: set_interests, interests: [tea, cake]}
  - {at: 50s, for: 100s, who: phone, do: offline}
  - {at: 60s, who: api, do: notify, interests: cake, data: {aps: {alert: Lemon, badge: 1}}}

expect:
  - {who: phone, event: registered, count: 1}
  - {who: wrong, event: registration_failed, field: code, sequence: [404]}
  - {who: phone, event: interest_subscribed, field: name, sequence: [donuts, tea, cake]}
  - {who: phone, event: interest_subscribed, between: [35s, 36s], count: 2}
  - {who: phone, event: interest_unsubscribed, field: name, sequence: [donuts]}
  - {who: phone, event: notification, field: data.aps.alert, sequence: [Fresh ones, Lemon]}
