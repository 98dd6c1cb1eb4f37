name: A backend watches a fleet on a system channel, and commands it
description: >
  Devices report on a system channel, which only the backend hears. It asks each for its version as it joins, orders
  all but one to update, and sends that one a message of its own.
protocol: databridges
duration: 30s
tags: [rpc, presence]
params: {defect: none}

nodes:
  hub: {role: router}
  control: {role: backend, options: {sysid: hq}}
  device:
    role: client
    count: 20
    link: lte
    defects: [$defect]
    options: {cf: {version: {reply: 1.$index}, reboot: {exception: BUSY, message: a job is running}}}

timeline:
  - {who: control, do: subscribe, channel: "sys:*"}
  - {at: 1s, who: device, do: connect}
  - {at: 1s, who: device, do: subscribe, channel: "sys:fleet"}
  - {when: {event: member_added}, who: control, do: call, session: $event.session, function: version}
  - {at: 10s, who: device, do: publish, channel: "sys:fleet", event: status, data: fine}
  - {at: 15s, who: control, do: publish, channel: "sys:fleet", event: update, exclude: device.0}
  - {at: 15s, who: control, do: sendmsg, channel: "sys:fleet", event: hold, to: device.0}
  - {at: 20s, who: control, do: call, to: 3 of device, function: reboot}

expect:
  - {who: control, event: reply, where: {function: version}, count: 20}
  - {who: control, event: message, where: {name: status, channel: "sys:fleet"}, count: 20}
  - {who: device.0, event: message, field: name, sequence: [hold]}
  - {who: device except device.0, event: message, where: {from: hq}, field: name, sequence: [update]}
  - {who: control, event: error, where: {source: DBCFCALLEE_CF_CALL, code: ERR_BUSY}, count: 3}
  - delivered == 41
  - missed == 0
  - duplicated == 0
