<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="squall" tests="33" failures="0" errors="0" skipped="0">
  <testsuite name="200 viewers survive a server restart" tests="33" failures="0" errors="0" skipped="0">
    <properties>
      <property name="seed" value="1"/>
      <property name="digest" value="abf208f12d694061"/>
    </properties>
    <testcase classname="server-restart" name="runs to its end" file="Scenarios/server-restart.yaml"/>
    <testcase classname="server-restart" name="connected == 200 at 60s" file="Scenarios/server-restart.yaml"/>
    <testcase classname="server-restart" name="each of viewer sees 'state' where {to: connected}, count 2" file="Scenarios/server-restart.yaml"/>
    <testcase classname="server-restart" name="missed == 0 between 10s and 30s" file="Scenarios/server-restart.yaml"/>
    <testcase classname="server-restart" name="missed == 0 between 60s and 90s" file="Scenarios/server-restart.yaml"/>
    <testcase classname="server-restart" name="duplicated == 0" file="Scenarios/server-restart.yaml"/>
    <testcase classname="server-restart" name="reordered == 0" file="Scenarios/server-restart.yaml"/>
    <testcase classname="server-restart" name="latency.p99 &lt; 500ms" file="Scenarios/server-restart.yaml"/>
    <testcase classname="server-restart" name="recovery.max &lt; 20s" file="Scenarios/server-restart.yaml"/>
    <testcase classname="server-restart" name="http.message.syntax" file="Scenarios/server-restart.yaml"/>
    <testcase classname="server-restart" name="websocket.handshake.request" file="Scenarios/server-restart.yaml"/>
    <testcase classname="server-restart" name="websocket.handshake.accept" file="Scenarios/server-restart.yaml"/>
    <testcase classname="server-restart" name="websocket.frame.masking" file="Scenarios/server-restart.yaml"/>
    <testcase classname="server-restart" name="websocket.frame.reserved" file="Scenarios/server-restart.yaml"/>
    <testcase classname="server-restart" name="websocket.frame.length" file="Scenarios/server-restart.yaml"/>
    <testcase classname="server-restart" name="websocket.frame.control" file="Scenarios/server-restart.yaml"/>
    <testcase classname="server-restart" name="websocket.frame.fragments" file="Scenarios/server-restart.yaml"/>
    <testcase classname="server-restart" name="websocket.text.utf8" file="Scenarios/server-restart.yaml"/>
    <testcase classname="server-restart" name="websocket.ping.answered" file="Scenarios/server-restart.yaml"/>
    <testcase classname="server-restart" name="eventflit.message.envelope" file="Scenarios/server-restart.yaml"/>
    <testcase classname="server-restart" name="eventflit.message.string-data" file="Scenarios/server-restart.yaml"/>
    <testcase classname="server-restart" name="eventflit.message.no-channel" file="Scenarios/server-restart.yaml"/>
    <testcase classname="server-restart" name="eventflit.connect.greeting" file="Scenarios/server-restart.yaml"/>
    <testcase classname="server-restart" name="eventflit.connect.fresh-socket-id" file="Scenarios/server-restart.yaml"/>
    <testcase classname="server-restart" name="eventflit.liveness.keeps-active" file="Scenarios/server-restart.yaml"/>
    <testcase classname="server-restart" name="eventflit.subscribe.requested" file="Scenarios/server-restart.yaml"/>
    <testcase classname="server-restart" name="eventflit.subscribe.signature" file="Scenarios/server-restart.yaml"/>
    <testcase classname="server-restart" name="eventflit.subscribe.name" file="Scenarios/server-restart.yaml"/>
    <testcase classname="server-restart" name="eventflit.event.subscribed-only" file="Scenarios/server-restart.yaml"/>
    <testcase classname="server-restart" name="eventflit.client.waits-for-greeting" file="Scenarios/server-restart.yaml"/>
    <testcase classname="server-restart" name="eventflit.client.subscribes-once" file="Scenarios/server-restart.yaml"/>
    <testcase classname="server-restart" name="eventflit.client.fresh-signature" file="Scenarios/server-restart.yaml"/>
    <testcase classname="server-restart" name="eventflit.client.notices-dead-socket" file="Scenarios/server-restart.yaml"/>
  </testsuite>
</testsuites>
