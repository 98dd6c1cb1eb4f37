"""One Squall grades another, over real sockets."""

import json
import socket
import ssl

from harness import CONFORMANCE, HOST, Case, until
from wire import Socket, publisher

HUB = "nodes: {hub: {role: server, defects: %s, options: {dialect: pusher}}}"


class SuiteTests(Case):
    def grade(self, server, *arguments):
        suites = [CONFORMANCE / "Server", CONFORMANCE / "PusherServer"]
        return self.squall("run", *suites, "--jobs", 2, "--target", f"hub={HOST}:{server.port}", *arguments)

    def test_a_sound_server_passes_and_a_known_failure_that_passes_fails(self):
        server = self.serve(HUB % "[]")
        suite = self.grade(server)
        self.assert_status(suite, suite.wait())
        self.assertEqual(suite.broken, set())
        self.assertRegex(suite.output, r"eventflit.presence.one-join-per-user +must +held")

        known = self.write("known.txt", "websocket.ping.answered\n")
        target = f"hub={HOST}:{server.port}"
        suite = self.squall("run", CONFORMANCE / "Server/ws-ping.yaml", "--target", target, "--known-failures", known)
        self.assert_status(suite, suite.wait(), 1)
        self.assertEqual(
            json.loads((suite.out / "report.json").read_text())["stale_known_failures"], known.read_text().split()
        )

    def test_defects_break_just_their_rules_and_can_be_listed_as_known(self):
        rules = {
            "ignore_ping_frames": "websocket.ping.answered",
            "accept_any_signature": "eventflit.subscribe.signature",
            "echo_client_events": "eventflit.client-event.no-echo",
            "early_leave": "eventflit.presence.leave-with-last-socket",
            "ignore_socket_id": "eventflit.api.exclusion",
            "unsigned_api": "eventflit.api.signature",
        }
        server = self.serve(HUB % json.dumps(list(rules)))
        suite = self.grade(server)
        self.assert_status(suite, suite.wait(), 1)
        self.assertEqual(suite.broken, set(rules.values()))

        suite = self.grade(server, "--known-failures", self.write("known.txt", "\n".join(rules.values())))
        self.assert_status(suite, suite.wait())
        self.assertRegex(suite.output, r" 0 failed, \d+ failed as known")

    def test_ctrl_c_ends_a_suite_and_reports_what_ran(self):
        server = self.serve(HUB % "[]")
        scenario = "protocol: eventflit\nduration: 1h\nnodes: {hub: {role: server}}\nexpect: [{at: 30m, check: connected == 0}]"
        files = [self.write(name, scenario) for name in ("a.yaml", "b.yaml")]
        suite = self.squall("run", *files, "--target", f"hub={HOST}:{server.port}", "--trace")
        until(lambda: (suite.out / "a").exists(), "start")
        self.assert_status(suite, suite.interrupt(), -2)
        self.assertEqual([run["scenario"] for run in suite.runs], ["a"])
        self.assertIn("the run was stopped", suite.runs[0]["failures"][0]["message"])

    def test_a_target_that_never_answers_fails_the_run(self):
        closed = self.enterContext(socket.socket())
        closed.bind((HOST, 0))
        target = f"{HOST}:{closed.getsockname()[1]}"
        suite = self.squall("run", CONFORMANCE / "Server/ws-ping.yaml", "--target", "hub=" + target)
        self.assert_status(suite, suite.wait(), 1)
        self.assertIn(f"cannot reach 'hub' at {target}: Connection refused", suite.output)

    def test_so_does_one_that_accepts_and_says_nothing(self):
        silent = self.enterContext(socket.create_server((HOST, 0)))
        scenario = "protocol: eventflit\nduration: 300ms\nnodes: {hub: {role: server}, app: {role: client}}\n"
        file = self.write("a.yaml", scenario + "timeline: [{who: app, do: connect}]")
        run = self.squall("run", file, "--target", f"hub={HOST}:{silent.getsockname()[1]}")
        self.assert_status(run, run.wait(), 1)
        self.assertIn("it did not answer", run.output)


class TLSTests(Case):
    def setUp(self):
        super().setUp()
        self.certificate, self.key = self.make_certificate()
        scenario = "nodes: {hub: {role: server, options: {require_tls: true}}}"
        self.server = self.serve(scenario, "--tls-cert", self.certificate, "--tls-key", self.key)

    def wrap(self, plain):
        return ssl.create_default_context(cafile=self.certificate).wrap_socket(plain, server_hostname="localhost")

    def dial(self, host, *arguments):
        scenario = CONFORMANCE / "Server/subscribe-public.yaml"
        return self.squall("run", scenario, "--target", f"hub={host}:{self.server.port}", *arguments)

    def test_pythons_tls_reaches_a_listener(self):
        client = Socket(self, self.server.port, wrap=self.wrap)
        client.join("news")
        client.send_frame(0x9, b"x" * 125)
        self.assertEqual(client.read_frame(), (0xA, b"x" * 125))

    def test_a_listener_with_tls_can_front_a_plain_target_that_has_other_publishers(self):
        plain = self.serve(HUB % "[]")
        scenario = "protocol: eventflit\nnodes: {hub: {role: server}}\nexpect: [delivered == 1, duplicated == 0]"
        arguments = ["--target", f"hub={HOST}:{plain.port}", "--tls-cert", self.certificate, "--tls-key", self.key]
        proxy = self.serve(self.write("proxy.yaml", scenario), *arguments)
        client = Socket(self, proxy.port, wrap=self.wrap)
        client.join("news")
        publisher(plain.port).trigger("news", "direct", "hello")
        self.assertEqual(client.read_event()["data"], "hello")
        self.assert_status(proxy, proxy.interrupt())

    def test_a_target_with_a_trusted_certificate_is_reached(self):
        run = self.dial("localhost", "--tls-cert", self.certificate)
        self.assert_status(run, run.wait())

    def test_an_untrusted_certificate_and_one_for_another_name_are_refused(self):
        for run, reason in [
            (self.dial("localhost", "--tls"), "self-signed certificate"),
            (self.dial(HOST, "--tls-cert", self.certificate), "IP address mismatch"),
        ]:
            self.assert_status(run, run.wait(), 1)
            self.assertIn("TLS: " + reason, run.output)
