<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="squall" tests="33" failures="0" errors="0">
  <testsuite name="200 viewers survive a server restart" file="Scenarios/server-restart.yaml" tests="33" failures="0" errors="0" skipped="0">
    <properties>
      <property name="seed" value="1"/>
      <property name="digest" value="030eceebba3dfbc4"/>
    </properties>
    <testcase classname="server-restart" name="runs to its end"/>
    <testcase classname="server-restart" name="connected == 200 at 60s"/>
    <testcase classname="server-restart" name="each of viewer sees 'state' where {to: connected}, count 2"/>
    <testcase classname="server-restart" name="missed == 0 between 10s and 30s"/>
    <testcase classname="server-restart" name="missed == 0 between 60s and 90s"/>
    <testcase classname="server-restart" name="duplicated == 0"/>
    <testcase classname="server-restart" name="reordered == 0"/>
    <testcase classname="server-restart" name="latency.p99 &lt; 500ms"/>
    <testcase classname="server-restart" name="recovery.max &lt; 20s"/>
    <testcase classname="server-restart" name="http.message.syntax"/>
    <testcase classname="server-restart" name="websocket.handshake.request"/>
    <testcase classname="server-restart" name="websocket.handshake.accept"/>
    <testcase classname="server-restart" name="websocket.frame.masking"/>
    <testcase classname="server-restart" name="websocket.frame.reserved"/>
    <testcase classname="server-restart" name="websocket.frame.length"/>
    <testcase classname="server-restart" name="websocket.frame.control"/>
    <testcase classname="server-restart" name="websocket.frame.fragments"/>
    <testcase classname="server-restart" name="websocket.text.utf8"/>
    <testcase classname="server-restart" name="websocket.ping.answered"/>
    <testcase classname="server-restart" name="eventflit.message.envelope"/>
    <testcase classname="server-restart" name="eventflit.message.string-data"/>
    <testcase classname="server-restart" name="eventflit.message.no-channel"/>
    <testcase classname="server-restart" name="eventflit.connect.greeting"/>
    <testcase classname="server-restart" name="eventflit.connect.fresh-socket-id"/>
    <testcase classname="server-restart" name="eventflit.liveness.keeps-active"/>
    <testcase classname="server-restart" name="eventflit.subscribe.requested"/>
    <testcase classname="server-restart" name="eventflit.subscribe.signature"/>
    <testcase classname="server-restart" name="eventflit.subscribe.name"/>
    <testcase classname="server-restart" name="eventflit.event.subscribed-only"/>
    <testcase classname="server-restart" name="eventflit.client.waits-for-greeting"/>
    <testcase classname="server-restart" name="eventflit.client.subscribes-once"/>
    <testcase classname="server-restart" name="eventflit.client.fresh-signature"/>
    <testcase classname="server-restart" name="eventflit.client.notices-dead-socket"/>
  </testsuite>
</testsuites>
