"""calibrate and sweep drive a real server. How well they predict it is for `make bench-calibrate`, so no time is judged."""

import json
import os
import socket
import subprocess
import sys

import yaml
from harness import HOST, PROJECT, Case

SCENARIO = PROJECT / "Tests/Benchmarks/calibrate.yaml"
BRIEF = ["--set", "length=1s", "--set", "viewers=3"]
NODE = ["node", PROJECT / "Tests/Programs/busy-server.js"]
PYTHON = [sys.executable, PROJECT / "Tests/Programs/busy_server.py"]


class TargetCase(Case):
    def start(self, server, rounds=1000):
        """Returns the options that make it the hub."""
        environment = os.environ | {"NODE_PATH": "/usr/share/nodejs"}
        command = [*server, str(rounds), "100"]
        process = self.enterContext(subprocess.Popen(command, env=environment, stdout=subprocess.PIPE))
        self.addCleanup(process.kill)
        return ["--target", f"hub={HOST}:{int(process.stdout.readline())}"]

    def dead_target(self):
        reserved = self.enterContext(socket.socket())
        reserved.bind((HOST, 0))
        return ["--target", f"hub={HOST}:{reserved.getsockname()[1]}"]


class CalibrateTests(TargetCase):
    def calibrate(self, *arguments, rate=40):
        command = [self.program, "calibrate", SCENARIO, *BRIEF, "--set", f"rate={rate}", *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def assert_refused(self, result, status, words):
        self.assertEqual((result.returncode, result.stdout), (status, ""), result.stderr)
        self.assertIn(words, result.stderr)

    def test_what_it_prints_can_be_pasted(self):
        result = self.calibrate(*self.start(NODE))
        self.assertIn(f"The fit is {'poor' if result.returncode else 'good'}", result.stdout, result.stderr)
        scenario = yaml.safe_load(SCENARIO.read_text())
        scenario["nodes"]["hub"] |= yaml.safe_load(result.stdout.partition("Give the server:")[2])
        scenario["expect"] = ["cpu.utilization > 0%"]
        squall = self.squall("run", self.write("pasted.json", json.dumps(scenario)))
        self.assert_status(squall, squall.wait())

    def test_a_dead_server_is_named(self):
        self.assert_refused(self.calibrate(*self.dead_target()), 1, "cannot reach 'hub'")

    def test_an_overloaded_server_is_not_fitted(self):
        result = self.calibrate(*self.start(PYTHON, rounds=400_000), rate=60)
        self.assertRegex(result.stderr, "if it is overloaded|too near overload|died during")
        self.assertEqual((result.returncode, result.stdout), (1, ""))

    def test_bad_usage_is_refused_before_anything_is_dialled(self):
        target = self.dead_target()
        self.assert_refused(self.calibrate(), 2, "--target NODE=HOST:PORT")
        self.assert_refused(self.calibrate(*target, rate=2), 2, "calibrate needs 50")
        self.assert_refused(self.calibrate(*target, "--vary", "feed.count=1,many"), 2, "feed.count=many")


class SweepTests(TargetCase):
    def sweep(self, *arguments, status):
        squall = self.squall("sweep", SCENARIO, "--set", "length=1s", "--seeds", 1, *arguments)
        self.assert_status(squall, squall.wait(), status)
        return squall

    def report(self, squall):
        return json.loads((squall.out / "report.json").read_text())["sweep"]

    def test_a_search_finds_a_real_servers_limit(self):
        scenario = yaml.safe_load(SCENARIO.read_text()) | {"expect": ["connected <= 3", "delivered > 0"]}
        target = self.start(PYTHON)
        file = self.write("few.json", json.dumps(scenario))
        squall = self.squall("sweep", file, "--set", "length=1s", "--seeds", 1, "--search", "viewers=1..4", *target)
        self.assert_status(squall, squall.wait())
        sweep = self.report(squall)
        self.assertEqual(sweep["search"][0]["last_passing"]["number"], 2)
        self.assertIn(" ".join(target), sweep["command"])

    def test_it_stops_at_a_dead_server(self):
        squall = self.sweep("--vary", "viewers=1..3", *self.dead_target(), status=1)
        self.assertIn("the sweep stopped early: cannot reach 'hub'", squall.output)
        self.assertFalse((squall.out / "report.json").exists())

    def test_a_sweep_that_stops_after_runs_that_passed_has_failed(self):
        scenario = {
            "protocol": "eventflit", "duration": "1s", "params": {"server": "hub"},
            "nodes": {
                "hub": {"role": "server"}, "spare": {"role": "server"},
                "viewer": {"role": "client", "options": {"servers": "$server"}},
            },
            "timeline": [{"who": "viewer", "do": "connect"}],
        }
        file = self.write("two.json", json.dumps(scenario))
        squall = self.squall("sweep", file, "--seeds", 1, "--vary", "server=spare,hub", *self.dead_target())
        self.assert_status(squall, squall.wait(), 1)
        self.assertEqual([point["passed"] for point in self.report(squall)["points"]], [1, 0])

    def test_its_runs_cannot_go_side_by_side(self):
        self.assertIn("remove --jobs", self.sweep("--jobs", 2, *self.dead_target(), status=2).output)
