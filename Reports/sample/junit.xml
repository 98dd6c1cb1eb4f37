<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="squall" tests="9" failures="0" errors="0">
  <testsuite name="200 viewers survive a server restart" tests="9" failures="0" errors="0">
    <properties>
      <property name="seed" value="1"/>
      <property name="digest" value="3d0f280d793d24ac"/>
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
  </testsuite>
</testsuites>
