name: A subscriber that stops reading is dropped, and then recovers all that it missed
protocol: migratorydata
duration: 90s

nodes:
  hub: {role: server, link: lan, options: {delivery: guaranteed, send_buffer: 64KiB}}
  feed: {role: client, link: lan}
  chart: {role: client, count: 2, link: {latency: 10ms, bandwidth: 20Mbit}}

timeline:
  - {who: chart, do: subscribe, subject: /ticks}
  - {who: [feed, chart], do: connect}
  - {at: 2s, every: 100ms, times: 300, who: feed, do: publish, subject: /ticks, size: 10KiB}
  - {at: 5s, who: chart.0, do: freeze, for: 20s}

expect:
  - {who: hub, check: overflows == 1}
  - {who: chart.0, event: status, where: {code: DATA_SYNC}, count: 1}
  - missed == 0
  - duplicated == 0
