name: Devices pull a database
protocol: convertigo
duration: 10m
params: {devices: 200, documents: 1000}

nodes:
  hub:
    role: server
    options:
      databases:
        catalogue:
          access: anonymous
          documents:
            count: $documents
            body: {name: "Article {n}", number: "{n}", tags: [tools, garden], stock: {north: 12, south: 7},
                   text: "A spade with an ash handle and a forged blade, for heavy soil and for lifting turf."}
  device: {role: client, count: $devices, link: {latency: 20ms, bandwidth: 10Mbit}}

timeline:
  - {at: 1s, over: 5s, who: device, do: call, requestable: "fs://catalogue.replicate_pull"}

expect:
  - {who: device, event: progress, where: {phase: done, current: $documents}, count: 1}
  - diverged == 0
