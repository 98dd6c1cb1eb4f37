name: Looking members up
protocol: eventflit
duration: 10s
tags: [guide]

nodes:
  hub: {role: server}
  api: {role: backend}
  ann: {role: client, link: lan, options: {user_info: {seat: 1}}}
  ben: {role: client, link: lan, options: {user_id: "123", user_info: {seat: 2}}}

timeline:
  - {who: [ann, ben], do: connect}
  - {at: 1s, over: 2s, who: [ann, ben], do: subscribe, channel: presence-table}
  - {at: 1s, who: ann, do: members, channel: presence-table}
  - {at: 4s, who: ann, do: members, channel: presence-table}
  - {at: 4s, who: ann, do: me, channel: presence-table}
  - {at: 4s, who: ann, do: find_member, channel: presence-table, member: "123"}
  - {at: 5s, who: ben, do: unsubscribe, channel: presence-table}
  - {at: 6s, who: ann, do: find_member, channel: presence-table, member: "123"}

expect:
  - {who: ann, event: member_added, where: {member: "123", data.seat: 2}, count: 1}
  - {who: ann, event: member_removed, where: {member: "123"}, count: 1}
  - who: ann
    event: reply
    field: data
    sequence:
      - []
      - [{user_id: "123", user_info: {seat: 2}}, {user_id: ann, user_info: {seat: 1}}]
      - {user_id: ann, user_info: {seat: 1}}
      - {user_id: "123", user_info: {seat: 2}}
      - "null"
