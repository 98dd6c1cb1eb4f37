name: A device that crashes in mid-pull goes on from its checkpoint
description: The application pulls 1,000 documents in batches of 100, and is killed while the fourth batch is on its way.
protocol: convertigo
duration: 2m

nodes:
  hub: {role: server, options: {databases: {catalogue: {access: anonymous, documents: {count: 1000, body: {number: "{n}"}}}}}}
  device: {role: client, link: 3g}

timeline:
  - {at: 1s, who: device, do: call, requestable: "fs://catalogue.replicate_pull", params: {continuous: true}}
  - {when: {event: progress, where: {current: 300, total: 400}, nth: 1}, after: 50ms, who: device, do: crash, for: 10s}

expect:
  - {who: device, event: stored, where: {origin: disk}, count: 300}
  - {who: device, event: progress, where: {text: "pull: 700/700 (live)"}}
  - diverged == 0
