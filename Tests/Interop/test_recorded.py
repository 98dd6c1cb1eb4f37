"""The vendors' SDKs as tcpdump records them on loopback, whole and after editcap."""

import os
import subprocess
import sys
import unittest
from pathlib import Path

from captures import FLAWED, CaptureCase
from harness import HOST, PROJECT

HERE = Path(__file__).parent


@unittest.skipUnless(os.geteuid() == 0, "tcpdump needs root")
class RecordedTests(CaptureCase):
    def record(self, scenario, driver):
        """`driver` gives the command for a port. Returns the rules that were broken live, and both captures."""
        squall = self.serve(scenario)
        with self.recording(squall.port, "lo") as loopback, self.recording(squall.port, "any") as cooked:
            result = subprocess.run(driver(str(squall.port)), capture_output=True, text=True, check=False)
        self.assertIn("passed, 0 failed", result.stdout)
        squall.interrupt()
        return squall.broken, [loopback, cooked]

    def examine(self, broken, captures, secrets, types):
        edited = self.folder / "edited"
        for capture in captures:
            whole = self.check(capture, *secrets, protocol=self.protocol)
            self.assertEqual((whole.status, whole.having("broken"), whole.blind), (0, broken, {}), whole.output)
            self.assertGreater(len(whole.having("held")), 25)
            self.assertEqual(self.rows(capture, f"{FLAWED} || {self.protocol}.invalid", "frame.number"), [])
            self.assertLessEqual(types, set(self.values(capture, f"{self.protocol}.type")))

            count, reasons = whole.run["capture"]["frames"], set()
            edits = [(["-F", form], []) for form in ("pcapng", "nsecpcap")] + [
                (["-s", str(size)], []) for size in (96, 300, 500)
            ]
            for cut in range(count // 12, count, count // 12):
                edits += [([], [span]) for span in (f"1-{cut}", f"{cut}-{count}", f"{cut}-{cut + 4}")]
            for index, (options, dropped) in enumerate(edits):
                subprocess.run(["editcap", *options, capture, edited, *dropped], check=True)
                checked = self.check(edited, *secrets, protocol=self.protocol)
                self.assertLessEqual(checked.having("broken"), broken, (options, dropped, checked.output))
                if "-F" in options:
                    self.assertEqual(checked.having("held"), whole.having("held"))
                if options or index % 7 == 0:
                    self.assertEqual(self.rows(edited, "_ws.lua.error", "_ws.expert.message"), [])
                reasons |= set(checked.blind) if checked.run else set()
            self.assertEqual(reasons, {"mid_connection", "gap", "cut_short"})

    def test_the_pusher_and_eventflit_sdks(self):
        app = ["--app-id", "1", "--key", "app-key", "--secret", "app-secret"]
        broken, captures = self.record(
            "nodes: {hub: {role: server, options: {dialect: pusher}}}",
            lambda port: [sys.executable, HERE / "drive_sdk.py", "--host", HOST, "--port", port, *app],
        )
        secrets = ["--set", "app_id=1", "--set", "key=app-key", "--set", "secret=app-secret"]
        self.examine(broken, captures, secrets, {"subscribe", "member_added", "publish", "event"})

    def test_the_databridges_libraries(self):
        self.protocol, app = "databridges", ["--key", "app-key", "--secret", "app-secret"]
        command = [PROJECT / ".build/venv-databridges/bin/python", HERE / "databridges/drive_sdk.py", *app]
        broken, captures = self.record(
            "nodes: {hub: {role: router}}", lambda port: [*command, "--auth-url", f"http://{HOST}:{port}/auth"]
        )
        secrets = ["--set", "key=app-key", "--set", "secret=app-secret"]
        self.examine(broken, captures, secrets, {"login", "publish", "rpc_call", "rpc_response"})
