"""A page in Chromium, from an origin of its own, calls the simulated servers."""

import http.client
import json
import re
import subprocess
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from browser import Browser
from harness import HOST, PATIENCE, SQUALL, Case, until

PAGE = f"<!doctype html><script>{Path(__file__).with_name('page.js').read_text()}</script>".encode()


class Site(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(PAGE)

    def log_message(self, *_):
        pass


class BrowserTests(Case):
    @classmethod
    def setUpClass(cls):
        site = cls.enterClassContext(ThreadingHTTPServer((HOST, 0), Site))
        threading.Thread(target=site.serve_forever).start()
        cls.addClassCleanup(site.shutdown)
        cls.site_port = site.server_port
        cls.page = Browser(Path(cls.enterClassContext(tempfile.TemporaryDirectory())))
        cls.addClassCleanup(cls.page.close)

    def run_on(self, host, function, *arguments):
        self.page.visit(f"http://{host}:{self.site_port}/")
        return self.page.evaluate(f"{function}(...{json.dumps(arguments)})")

    def assert_no_rule_is_broken(self, squall):
        """In the run, or by `check` on its capture."""
        self.assert_status(squall, squall.interrupt())
        self.assertEqual(squall.broken, set())
        self.assertNotEqual(squall.frames('http.request.method == "OPTIONS"'), [])
        command = [SQUALL, "check", squall.out / "served/capture.pcap", "--protocol", self.protocol, "--out", self.folder / "checked"]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def serve_channels(self, options):
        nodes = f"nodes: {{hub: {{role: server}}, api: {{role: backend, options: {{{options}}}}}}}"
        squall = self.serve(nodes, "--listen", "api=0", "--pcap")
        until(lambda: squall.output.count("\n") >= 2, "two 'listening' lines")
        addresses = dict(re.findall(r"listening (\w+) (\S+)", squall.output))
        return squall, (addresses["hub"], addresses["api"])

    def test_a_page_joins_a_presence_channel_through_the_auth_endpoint(self):
        squall, addresses = self.serve_channels("authorization: Bearer page, deny: eve")
        self.assertEqual(self.run_on("localhost", "joinPresence", *addresses, "ann"), ["ann"])
        self.assertEqual(self.run_on(HOST, "joinPresence", *addresses, "eve"), 403)
        self.assertEqual(self.run_on("elsewhere.test", "joinPresence", *addresses, "bob"), "blocked")
        self.assert_no_rule_is_broken(squall)

    def test_the_option_lets_in_a_page_from_elsewhere(self):
        _, addresses = self.serve_channels(f"allowed_origins: 'http://elsewhere.test:{self.site_port}'")
        self.assertEqual(self.run_on("elsewhere.test", "joinPresence", *addresses, "bob"), ["bob"])

    def test_only_a_request_with_an_origin_gets_headers_even_if_it_cannot_be_read(self):
        _, (_, backend) = self.serve_channels("")

        def answer(headers):
            connection = http.client.HTTPConnection(backend, timeout=PATIENCE)
            self.addCleanup(connection.close)
            connection.request("POST", "/eventflit/user-auth", headers=headers)
            response = connection.getresponse()
            return response.status, response.headers["Vary"], response.headers["Access-Control-Allow-Origin"]

        page = "http://[::1]:3000"
        self.assertEqual(answer({}), (400, None, None))
        self.assertEqual(answer({"Origin": "http://localhost.example.com"}), (400, "Origin", None))
        self.assertEqual(answer({"Origin": page}), (400, "Origin", page))
        self.assertEqual(answer({"Origin": page, "Content-Length": "9999999"}), (413, "Origin", page))

    def test_a_page_logs_in_to_databridges(self):
        self.protocol = "databridges"
        squall = self.serve("nodes: {hub: {role: router}}", "--pcap")
        self.assertEqual(self.run_on("localhost", "logInToRouter", f"{HOST}:{squall.port}", "wrong"), 401)
        self.assertRegex(self.run_on("localhost", "logInToRouter", f"{HOST}:{squall.port}", "app-key"), '^0{"sid"')
        self.assert_no_rule_is_broken(squall)

    def test_a_page_uses_fullsync_in_a_session(self):
        self.protocol = "convertigo"
        nodes = "nodes: {hub: {role: server, options: {sequences: {login: {login_as: user}}, databases: {notes: {}}}}}"
        # The first is another site than the server, and the second only another origin.
        for host in ("localhost", HOST):
            with self.subTest(host):
                squall = self.serve(nodes, "--pcap")
                self.assertEqual(
                    self.run_on(host, "useFullSync", f"{HOST}:{squall.port}"),
                    {"refusal": [403, "forbidden"], "hasUser": True, "isTagged": True, "changed": ["list"]},
                )
                self.assert_no_rule_is_broken(squall)

    def test_only_a_page_that_is_allowed_publishes_to_migratorydata(self):
        self.protocol = "migratorydata"
        squall = self.serve("nodes: {hub: {role: server}}", "--pcap")
        url = f"http://{HOST}:{squall.port}/rest/%s?token=some-token&subject=/a"
        own = {"method": "POST", "body": "own", "headers": {"Content-Type": "application/octet-stream"}}
        until(lambda: '"OK"' in self.run_on("localhost", "ask", url % "produce", own)["text"], "publish")
        # A browser sends this one without asking first.
        self.assertEqual(self.run_on("elsewhere.test", "ask", url % "produce", {"method": "POST", "body": "x"}), "blocked")
        reply = json.loads(self.run_on("localhost", "ask", url % "consume")["text"])
        self.assertEqual([message["content"] for message in reply["messages"]], ["own"])
        self.assert_no_rule_is_broken(squall)
