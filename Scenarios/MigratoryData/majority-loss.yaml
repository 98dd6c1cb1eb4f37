name: Without a majority publishes fail, and with it back the service resumes
description: Two members that restart have forgotten what only they held, so subscribers are told DATA_RESYNC.
include: [Parts/market.yaml]
duration: 2m

timeline:
  - {at: 20s, who: hub.0-1, do: crash, for: 10s}
  - {at: 100s, who: feed, do: publish, subject: /stocks/0, size: 140B}

expect:
  - {between: [20s, 25s], check: published.acked == 0}
  - {between: [20s, 25s], check: published.failed == published}
  - {who: hub.2, event: state, field: to, sequence: [serving, fenced, serving]}
  - {who: trader, event: status, where: {code: DATA_RESYNC}, count: 2}
  - {between: [100s, 2m], check: published.acked == 3}
  - {between: [100s, 2m], check: missed == 0}
