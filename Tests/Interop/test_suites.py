"""The conformance suites blame the party that is at fault, under the rule that it broke."""

import contextlib
import select
import socket
import socketserver
import subprocess
import sys
import threading
from pathlib import Path
from xml.etree import ElementTree

from harness import CONFORMANCE, HOST, Case
from wire import UPGRADE, dial

CLIENT_SUITE = CONFORMANCE / "Client/client.yaml"
RACES = ["presence-concurrent-joins", "presence-concurrent-sockets", "presence-leave-crosses-join"]


class SuiteCase(Case):
    def start(self, program, *arguments):
        command = [sys.executable, "-B", Path(__file__).with_name(program), *map(str, arguments)]
        process = self.enterContext(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL))
        self.addCleanup(process.kill)
        return process


class ServerSuiteTests(SuiteCase):
    def server(self, flaw):
        return int(self.start("presence_server.py", flaw).stdout.readline())

    def grade(self, port, *scenarios, options=()):
        files = [CONFORMANCE / f"Server/{name}.yaml" if isinstance(name, str) else name for name in scenarios]
        return self.squall("run", *files, "--target", f"hub={HOST}:{port}", *options)

    def statuses(self, suite):
        suite.wait()
        return [run["status"] for run in suite.runs]

    def test_a_server_that_exits_fails_that_scenario_and_no_other(self):
        port = self.server("exits")
        suite = self.grade(port, "ws-ping", "ws-unmasked", "ws-close")
        self.assert_status(suite, suite.wait(), 1)
        self.assertEqual(self.statuses(suite), ["passed", "failed", "skipped"])
        self.assertEqual(suite.broken, set())
        self.assertIn("1 passed, 1 failed, 1 skipped", suite.output)
        self.assertIn("has been down since the scenario 'ws-unmasked'", suite.output)
        for report in ("log", "report.json", "summary.md", "index.html"):
            self.assertIn("died during this scenario", (suite.out / report).read_text(), report)
        errors = [error.get("message") for error in ElementTree.parse(suite.out / "junit.xml").iter("error")]
        self.assertEqual(len(errors), 1)
        self.assertIn(f"the server 'hub' at {HOST}:{port} died", errors[0])

    def test_so_does_one_behind_a_forwarder_that_goes_on_accepting(self):
        forwarder = self.serve("nodes: {hub: {role: server}}", "--target", f"hub={HOST}:{self.server('exits')}")
        suite = self.grade(forwarder.port, "ws-unmasked")
        self.assert_status(suite, suite.wait(), 1)
        self.assertIn("died during this scenario: it ends each new connection without an answer", suite.output)

    def test_so_does_one_behind_a_proxy_that_answers_for_it(self):
        port = self.server("exits")

        class Proxy(socketserver.BaseRequestHandler):
            def handle(self):
                try:
                    upstream = socket.create_connection((HOST, port))
                except ConnectionError:
                    self.request.recv(4096)
                    return self.request.sendall(b"HTTP/1.1 502 Bad Gateway\r\nContent-Length: 0\r\n\r\n")
                with upstream, contextlib.suppress(ConnectionError):
                    others = {upstream: self.request, self.request: upstream}
                    while data := (ready := select.select(others, [], [])[0][0]).recv(4096):
                        others[ready].sendall(data)

        proxy = self.enterContext(socketserver.ThreadingTCPServer((HOST, 0), Proxy))
        threading.Thread(target=proxy.serve_forever).start()
        self.addCleanup(proxy.shutdown)
        suite = self.grade(proxy.server_address[1], "ws-unmasked", "ws-ping")
        self.assertEqual((self.statuses(suite), suite.broken), (["failed", "skipped"], set()))

    def test_the_suite_goes_on_once_the_server_is_restarted(self):
        suite = self.grade(self.server("restarts"), "ws-unmasked", "ws-ping")
        self.assertEqual(self.statuses(suite), ["failed", "passed"])

    def test_a_scenario_that_crashes_the_node_may_stop_the_server(self):
        ending = "timeline: [{when: {who: probe, event: done}, who: hub, do: crash}]"
        scenario = self.write("stop.yaml", f"include: [{CONFORMANCE}/Server/ws-unmasked.yaml]\n{ending}")
        suite = self.grade(self.server("exits"), scenario)
        self.assert_status(suite, suite.wait())

    def test_races_in_presence_are_caught_where_joins_in_turn_show_nothing(self):
        sound = self.grade(self.server("none"), *RACES, "ws-unmasked")
        joins, leaves = (
            self.grade(self.server(flaw), "presence-join-leave", *races, options=["--set", "patience=200ms"])
            for flaw, races in [("racy_join", RACES[:2]), ("racy_leave", RACES[1:])]
        )
        # The last scenario shows that a server which closes only the offending socket is not taken for dead.
        self.assert_status(sound, sound.wait())
        self.assertEqual(self.statuses(joins), ["passed", "failed", "failed"])
        self.assertEqual(joins.broken, {"eventflit.presence.announced", "eventflit.presence.one-join-per-user"})
        self.assertEqual(self.statuses(leaves), ["passed", "failed", "failed"])
        self.assertEqual(leaves.broken, {"eventflit.presence.announced"})


class ClientSuiteTests(SuiteCase):
    def grade(self):
        return self.serve(CLIENT_SUITE, "--set", "dialect=pusher", "--set", "idle=500ms", "--set", "retry=3s")

    def test_sockudo_fails_for_1001_and_once_that_is_mended_keeps_every_must_rule(self):
        released, mended = self.grade(), self.grade()
        self.start("sockudo_app.py", released.port)
        self.start("sockudo_app.py", mended.port, "mended")

        self.assert_status(released, released.wait(), 1)
        self.assertEqual([failure["rule"] for failure in released.runs[0]["failures"]], ["eventflit.client.reconnects"])
        self.assertRegex(released.output, "hub: close 1001")

        self.assert_status(mended, mended.wait())
        self.assertEqual(mended.unexercised("client"), set())

    def test_a_client_that_pings_after_the_usual_two_minutes_notices_a_dead_socket_in_time(self):
        text = CLIENT_SUITE.read_text()
        self.assertIn("pong_timeout: 3s", text)
        suite = self.squall("run", self.write("slow.yaml", text.replace("pong_timeout: 3s", "activity_timeout: 120s")))
        self.assert_status(suite, suite.wait())

    def test_stray_requests_are_turned_away_and_a_malformed_handshake_ends_the_script(self):
        suite = self.grade()
        for request, status in [
            (b"GET /health HTTP/1.1\r\nHost: h\r\n\r\n", b" 404 "),
            (UPGRADE.replace(b"/app/app-key", b"/livereload"), b" 404 "),
            (UPGRADE.replace(b"Version: 13", b"Version: 8"), b" 426 "),
        ]:
            client = dial(self, suite.port)
            client.sendall(request)
            self.assertIn(status, client.recv(100))
        self.assert_status(suite, suite.wait(), 1)
        self.assertEqual({failure["rule"] for failure in suite.runs[0]["failures"]}, {"websocket.handshake.request"})
