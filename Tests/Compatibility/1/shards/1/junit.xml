<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="squall" tests="27" failures="0" errors="0" skipped="0">
  <testsuite name="A stored scenario" tests="27" failures="0" errors="0" skipped="0">
    <properties>
      <property name="seed" value="7"/>
      <property name="digest" value="d1ece563b90c73ad"/>
    </properties>
    <testcase classname="scenario" name="runs to its end" file="scenario.yaml"/>
    <testcase classname="scenario" name="delivered == 6" file="scenario.yaml"/>
    <testcase classname="scenario" name="connected == 2 for viewer at 3s" file="scenario.yaml"/>
    <testcase classname="scenario" name="each of viewer sees 'message', data.score [0, 1, 2]" file="scenario.yaml"/>
    <testcase classname="scenario" name="100% of viewer sees 'state' where {to: connected}, count 1 between 0s and 4s" file="scenario.yaml"/>
    <testcase classname="scenario" name="http.message.syntax" file="scenario.yaml"/>
    <testcase classname="scenario" name="websocket.handshake.request" file="scenario.yaml"/>
    <testcase classname="scenario" name="websocket.handshake.accept" file="scenario.yaml"/>
    <testcase classname="scenario" name="websocket.frame.masking" file="scenario.yaml"/>
    <testcase classname="scenario" name="websocket.frame.reserved" file="scenario.yaml"/>
    <testcase classname="scenario" name="websocket.frame.length" file="scenario.yaml"/>
    <testcase classname="scenario" name="websocket.frame.fragments" file="scenario.yaml"/>
    <testcase classname="scenario" name="websocket.text.utf8" file="scenario.yaml"/>
    <testcase classname="scenario" name="eventflit.message.envelope" file="scenario.yaml"/>
    <testcase classname="scenario" name="eventflit.message.string-data" file="scenario.yaml"/>
    <testcase classname="scenario" name="eventflit.message.no-channel" file="scenario.yaml"/>
    <testcase classname="scenario" name="eventflit.connect.greeting" file="scenario.yaml"/>
    <testcase classname="scenario" name="eventflit.connect.fresh-socket-id" file="scenario.yaml"/>
    <testcase classname="scenario" name="eventflit.subscribe.requested" file="scenario.yaml"/>
    <testcase classname="scenario" name="eventflit.subscribe.signature" file="scenario.yaml"/>
    <testcase classname="scenario" name="eventflit.subscribe.name" file="scenario.yaml"/>
    <testcase classname="scenario" name="eventflit.event.subscribed-only" file="scenario.yaml"/>
    <testcase classname="scenario" name="eventflit.presence.roster" file="scenario.yaml"/>
    <testcase classname="scenario" name="eventflit.presence.one-join-per-user" file="scenario.yaml"/>
    <testcase classname="scenario" name="eventflit.client.waits-for-greeting" file="scenario.yaml"/>
    <testcase classname="scenario" name="eventflit.client.subscribes-once" file="scenario.yaml"/>
    <testcase classname="scenario" name="eventflit.client.roster-replaced" file="scenario.yaml"/>
  </testsuite>
</testsuites>
