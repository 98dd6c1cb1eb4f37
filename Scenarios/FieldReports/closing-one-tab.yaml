name: Closing one of two tabs does not make a user leave
description: >
  In laravel/reverb#213 the server announced a join and a leave for each socket, so others saw a connected user
  go. --set defect=presence_per_socket brings that back.
protocol: eventflit
duration: 40s
tags: [field-report]
params: {defect: none}

nodes:
  hub: {role: server, defects: [$defect]}
  api: {role: backend}
  watcher: {role: client}
  tab: {role: client, count: 2, link: {latency: 20ms}, options: {user_id: bob}}

timeline:
  - {who: [watcher, tab], do: connect}
  - {over: 3s, who: [watcher, tab], do: subscribe, channel: presence-document}
  - {at: 10s, who: tab.0, do: disconnect}
  - {at: 30s, who: tab.1, do: disconnect}

expect:
  - {who: watcher, event: member_added, count: 1}
  - {who: watcher, event: member_removed, between: [0s, 30s], count: 0}
  - {who: watcher, event: member_removed, count: 1}
