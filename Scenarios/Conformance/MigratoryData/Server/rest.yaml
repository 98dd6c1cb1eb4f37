name: What REST produces can be consumed as a snapshot, as history or from a position
include: [../Parts/probe.yaml]
duration: 1m

timeline:
  - {who: probe, do: request, sign: valid, path: "/rest/produce?subject=/rest&closure=c1", data: one}
  - {who: probe, do: expect, frame: response, code: 200, match: {subject: /rest, closure: c1, status: OK}}
  - {who: probe, do: request, sign: valid, path: "/rest/consume?subject=/rest"}
  - {who: probe, do: expect, frame: response,
     match: {messages: [{message_type: SNAPSHOT, content: one, closure: c1}]}, keep: {epoch: messages.0.epoch, seq: messages.0.seq}, rule: migratorydata.subscribe.snapshot}
  - {who: probe, do: request, sign: valid, path: "/rest/produce?subject=/rest&retained=false", data: two}
  - {who: probe, do: expect, frame: response, match: {status: OK}}
  - {who: probe, do: request, sign: valid, path: "/rest/consume?subject=/rest&history=2"}
  - {who: probe, do: expect, frame: response,
     match: {messages: [{content: one}, {content: two, retained: false}]}, rule: migratorydata.subscribe.history}
  - {who: probe, do: request, sign: valid, path: "/rest/consume?subject=/rest&epoch=<epoch>&seq=<seq>"}
  - {who: probe, do: expect, frame: response, match: {messages: [{message_type: RECOVERED, content: two}]},
     rule: migratorydata.recovery.from-cache}
