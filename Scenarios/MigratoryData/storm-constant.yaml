name: With a constant window, all clients are back within 20 s of their servers
include: [Parts/storm.yaml]
params: {policy: constant_window_backoff}

expect:
  - {at: 131s, check: connected == $clients}
  - connect_attempts >= $(clients * 8)
