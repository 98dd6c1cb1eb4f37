"""The vendor's Python libraries, and a current Socket.IO client, against Squall's dataBridges."""

import json
import subprocess
import time
from pathlib import Path

import requests
import socketio
from harness import HOST, PATIENCE, PROJECT, Case, until

PYTHON = PROJECT / ".build/venv-databridges/bin/python"
APPS = Path(__file__).with_name("databridges")
SUITES = PROJECT / "Scenarios/Conformance/DataBridges"
FLAWED = "_ws.malformed || _ws.expert.severity == error"


class DataBridgesTests(Case):
    protocol = "databridges"

    def app(self, role, squall):
        """Starts the application, and returns a function that gives what it has said."""
        log = self.folder / role
        with log.open("w") as output:
            process = subprocess.Popen([PYTHON, "-B", APPS / "app.py", role, str(squall.port)], stdout=output)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return lambda: [json.loads(line) for line in log.read_text().splitlines() if line.startswith("[")]

    def test_all_twenty_five_flows_pass(self):
        squall = self.serve("nodes: {hub: {role: router}}\nexpect: [missed == 0, duplicated == 0]", "--pcap")
        arguments = ["--auth-url", f"http://{HOST}:{squall.port}/auth", "--key", "app-key", "--secret", "app-secret"]
        result = subprocess.run([PYTHON, APPS / "drive_sdk.py", *arguments], capture_output=True, text=True, check=False)
        self.assertIn("25 passed, 0 failed", result.stdout)
        self.assert_status(squall, squall.interrupt())
        self.assertEqual(squall.broken, {"databridges.library.milliseconds"})
        self.assertEqual(squall.frames(FLAWED), [])
        self.assertGreater(len(squall.frames('websocket.payload.text contains "451-"')), 100)

    def test_a_real_client_and_a_simulated_backend_call_each_other(self):
        squall = self.serve(
            """
duration: 30s
nodes:
  hub: {role: router}
  api:
    role: backend
    options: {rpc: {"pvt:math": {add: {parts: [working], reply: 3}, divide: {exception: ZERO, message: no divisor}}}}
  phone: {role: client, real: true, count: 1, link: lan}
timeline:
  - {when: {who: phone, event: subscribe_success}, who: api, do: call, to: phone, function: echo, data: héllo}
  - {when: {who: api, event: reply}, do: stop}
expect:
  - {who: api, event: called, field: data, sequence: ["[1,2]", "[1,0]"]}
  - {who: api, event: reply, field: data, sequence: [héllo]}
  - {who: phone, check: calls.ok == 1}
  - {who: phone, event: error, field: code, sequence: [ERR_ZERO]}
"""
        )
        said = self.app("caller", squall)
        self.assert_status(squall, squall.wait())
        self.assertEqual(said(), [["add", "3", ["working"]], ["divide", "DBRPCCALLEE_RPC_CALL ERR_ZERO no divisor"]])

    def test_a_simulated_client_and_a_real_backend_call_each_other(self):
        squall = self.serve(
            """
duration: 30s
nodes:
  hub: {role: router}
  api: {role: backend, real: true, count: 1}
  app: {role: client, link: lan, options: {cf: {version: {reply: 1.2}}}}
timeline:
  - {who: app, do: connect}
  - {when: {who: api, event: rpc_server_registration_success}, who: app, do: call, server: calc, function: parts}
  - {when: {who: app, event: reply}, who: app, do: call, server: calc, function: refuse}
  - {when: {who: app, event: error}, who: app, do: subscribe, channel: "sys:fleet"}
  - {when: {who: app, event: message}, do: stop}
expect:
  - {who: app, event: part, field: data, sequence: [one, two]}
  - {who: app, event: reply, field: data, sequence: [three]}
  - {who: app, event: error, where: {source: DBRPCCALLEE_RPC_CALL}, field: code, sequence: [ERR_NOPE]}
  - {who: app, event: message, field: from, sequence: [callee]}
"""
        )
        said = self.app("callee", squall)
        self.assert_status(squall, squall.wait())
        self.assertEqual(said(), [["version", "swift", "1.2"]])

    def test_a_current_socketio_client_speaks_revision_four(self):
        squall = self.serve(
            """
nodes:
  hub: {role: router, options: {ping_interval: 200ms, ping_timeout: 5s}}
  api: {role: backend, options: {rpc: {calc: {echo: {echo: true}}}}}
  node: {role: client, real: true}
expect:
  - {who: node, event: sent, where: {type: pong}, count: ">= 3"}
  - calls.ok == 2
"""
        )
        login = requests.post(f"http://{HOST}:{squall.port}/auth", "{}", headers={"x-api-key": "app-key"}, timeout=PATIENCE)
        client, heard = socketio.Client(reconnection=False), []
        client.on("db", lambda *envelope: heard.append(envelope))
        address = "http://{wsip}:{wsport}/?sessionkey={sessionkey}&version=1.1&libtype=nodejs&cf=false"
        client.connect(address.format(**login.json()), transports=["websocket"], wait_timeout=PATIENCE)
        self.addCleanup(client.disconnect)
        self.assertEqual(until(lambda: heard, "greeting")[0][1], "connection:success")
        # An empty attachment is a frame of no bytes in this revision.
        for handle, payload in (("1", b"\x04 starts like revision 3"), ("2", b"")):
            heard.clear()
            client.emit("db", (54, "echo", None, handle, payload, "calc", *[None] * 10))
            self.assertEqual(until(lambda: heard, "response")[0][:7], (56, None, None, handle, payload, None, True))
        time.sleep(1.5)
        self.assertTrue(client.connected)
        self.assert_status(squall, squall.interrupt())
        self.assertEqual(squall.broken, set())

    def test_the_library_suite_grades_the_python_client(self):
        squall, masked = (self.serve(SUITES / f"Library/{name}.yaml") for name in ("library", "masked-frame"))
        self.app("subscriber", squall)
        self.app("subscriber", masked)
        self.assert_status(masked, masked.wait(), 1)
        self.assertEqual(masked.broken, {"websocket.error.closes"})
        self.assert_status(squall, squall.wait())
        self.assertEqual(squall.broken, {"databridges.library.closes-old-socket"})
        # Three need the library's own events, and in its revision of Engine.IO only the router answers pings.
        unseen = ("library.settles-calls", "library.reports", "library.state", "heartbeat.answered")
        self.assertEqual(squall.unexercised("library"), {"databridges." + rule for rule in unseen} | masked.broken)

    def test_the_router_suite_finds_the_defects_of_a_router_over_real_sockets(self):
        keys = "keys: {reader: {publish: false, rpc: false}}"
        router = self.serve(f"nodes: {{hub: {{role: router, defects: [deliver_to_senders], options: {{{keys}}}}}}}")
        suite = self.squall("run", SUITES / "Router", "--target", f"hub={HOST}:{router.port}", "--jobs", "1")
        self.assert_status(suite, suite.wait(), 1)
        self.assertEqual(suite.broken, {"databridges.channel.send-only"})
        self.assertEqual([run["scenario"] for run in suite.runs if run["status"] != "passed"], ["send-only"])
