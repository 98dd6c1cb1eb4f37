name: A malformed frame ends the session
include: [../Parts/session.yaml]
duration: 1m

timeline:
  - {who: probe, do: send, frame: binary, hex: 05 03 01}
  - {who: probe, do: expect, frame: close, code: 1002}

expect:
  - {violates: migratorydata.frame.syntax, who: probe}
