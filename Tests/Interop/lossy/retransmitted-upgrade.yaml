# The server's 101 is sent twice.
protocol: migratorydata
duration: 20s
nodes:
  hub: {role: server}
  v: {role: client, link: {latency: 50ms}}
timeline:
  - {who: v, do: connect}
  # The client's ACK of the 101, and its first frame, are lost; so the server sends the 101 again.
  - {at: 175ms, for: 100ms, who: v, do: degrade, up: {loss: 100%}}
