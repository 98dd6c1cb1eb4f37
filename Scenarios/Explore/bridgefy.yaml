name: Festival-goers pass messages on through whatever happens
description: Phones walk, meet, broadcast, write to each other and agree keys, under limits that are tight enough to matter.
protocol: bridgefy
duration: 4m
tags: [explore]
params: {phone_defect: none}

world: {size: [90, 50], ble: {loss: 2%}}

nodes:
  vendor: {role: license_server, options: {api_keys: [app-key]}}
  # The crew stand together by the stage, and keep to the usual limits.
  crew: {role: phone, count: 2, place: {line: 15, at: [35, 25]}, defects: [$phone_defect]}
  guest:
    role: phone
    count: 3
    link: lte
    move: {model: random_waypoint, speed: [1, 2], pause: [0s, 20s]}
    defects: [$phone_defect]
    options: {licensed: false, hops_limit: 3, ttl: 1m, sharing_time: 40s, maximum_propagation: 2, track_list_limit: 2,
              store: 8}
  # One build was shipped with a key that the vendor does not know.
  beta: {role: phone, link: lte, defects: [$phone_defect], options: {licensed: false, api_key: staging}}

groups: {phone: [crew, guest]}

timeline:
  - {over: 5s, who: [phone, beta], do: start}
  - {when: {event: did_fail_to_start, where: {code: "!= alreadyStarted"}}, after: 20s, who: [phone, beta], do: start}
  - {at: 10s, rate: 1/m, until: 150s, who: phone, do: send, mode: broadcast, size: 60B}
  - {at: 10s, every: 20s, until: 150s, who: 1 of phone, do: send, mode: mesh, to: 1 of phone, size: 200B}
  # Those who meet say hello, and the crew agree a key with them.
  - {when: {event: did_connect}, who: crew, do: establish_secure_connection, user: $event.user}
  - {when: {event: did_connect}, after: 2s, who: crew, do: send, mode: p2p, user: $event.user, data: hello $n}
  - {when: {event: did_establish_secure_connection}, who: guest, do: fingerprint, user: $event.user}
  # Guests close the application for a while, one logs out, and one sends too large a picture.
  - {who: guest.0-1, do: churn, stay: 1m, away: 10s, until: 150s}
  - {at: 100s, who: guest.2, do: destroy_session}
  - {at: 105s, who: guest.2, do: start}
  - {at: 1m, who: 1 of guest, do: send, mode: broadcast, size: 3KiB}
  # All is quiet again.
  - {at: 210s, who: crew.0, do: send, mode: mesh, to: crew.1, data: Closing time}
  - {at: 230s, who: phone, do: get_status}

chaos: {settle: 90s}

expect:
  - {who: phone, event: reply, where: {data.is_started: true}, count: 1}
  - {who: crew.1, event: message, where: {data: Closing time}, count: 1}
  - {who: beta, event: did_start, count: 0}
