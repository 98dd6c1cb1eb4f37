name: With exponential back-off, clients make fewer attempts, and some stay away for minutes
include: [Parts/storm.yaml]
params: {policy: truncated_exponential_backoff}

expect:
  - recovery.max > 3m
  - connect_attempts <= $(clients * 7)
