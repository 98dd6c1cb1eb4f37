name: An unknown key is refused with a code that ends the retries
include: [../Parts/probe.yaml]
duration: 60s

timeline:
  - {who: probe, do: open, path: "/app/not-$key?protocol=7"}
  - {who: probe, do: expect, frame: end, rule: eventflit.connect.refusal}
