"""Runs Squall beside real peers. Everything listens and dials on loopback, on ports that the kernel chooses."""

import json
import os
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
SQUALL = os.environ.get("SQUALL_RELEASE", str(PROJECT / ".build/checked/release/squall"))
CONFORMANCE = PROJECT / "Scenarios/Conformance/Eventflit"
HOST = "127.0.0.1"
# Long enough for a loaded machine, where a test with a low priority waits for the others. No test passes by waiting this long.
PATIENCE = 30 if os.nice(0) == 0 else 150

os.environ["no_proxy"] = os.environ["NO_PROXY"] = "*"


def until(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"no {what} within {PATIENCE} s")
        time.sleep(0.01)
    return result


class Squall:
    """One process, and what it leaves behind."""

    def __init__(self, program, folder, arguments):
        self.out = Path(tempfile.mkdtemp(dir=folder))
        self.log = self.out / "log"
        with self.log.open("w") as log:
            command = [program, *map(str, arguments), "--out", str(self.out)]
            self.process = subprocess.Popen(command, stdout=log, stderr=log)

    @property
    def output(self):
        return self.log.read_text()

    @property
    def port(self):
        def listening():
            first, newline, _ = self.output.partition("\n")
            assert self.process.poll() is None or first.startswith("listening"), self.output
            return newline and first

        return int(until(listening, "'listening' line").rpartition(":")[2])

    def wait(self):
        return self.process.wait(timeout=4 * PATIENCE)

    def interrupt(self):
        self.process.send_signal(signal.SIGINT)
        return self.wait()

    def kill(self):
        self.process.kill()
        self.process.wait()

    @property
    def runs(self):
        return json.loads((self.out / "report.json").read_text())["runs"]

    @property
    def broken(self):
        """The rules that real peers broke."""
        return {rule["id"] for run in self.runs for rule in run["rules"] if rule["real"]["verdict"] == "broken"}

    def unexercised(self, role):
        """The must-rules that bind this role, and that no real peer had a chance to break in the first run."""
        starts = tuple(f"The {party} must" for party in (role, "sender", "receiver"))
        rules = [rule for rule in self.runs[0]["rules"] if rule["sentence"].startswith(starts)]
        assert rules, self.output
        return {rule["id"] for rule in rules if rule["real"]["verdict"] == "not exercised"}

    def frames(self, display_filter, scenario="served"):
        """Those of its capture that tshark lets through."""
        command = ["tshark", "-r", self.out / scenario / "capture.pcap", "-Y", display_filter]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()

    @property
    def peak_memory(self):
        """In MiB."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) / 1024


class Case(unittest.TestCase):
    program = SQUALL
    protocol = "eventflit"

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return self.folder / name

    def squall(self, *arguments):
        squall = Squall(self.program, self.folder, arguments)
        self.addCleanup(squall.kill)
        return squall

    def serve(self, scenario, *arguments):
        """`scenario` is a file, or the text of one without its protocol."""
        if isinstance(scenario, str):
            folder = Path(tempfile.mkdtemp(dir=self.folder))
            scenario = self.write(folder / "served.yaml", f"protocol: {self.protocol}\n{scenario}")
        return self.squall("serve", scenario, "--listen", "hub=0", *arguments)

    def make_certificate(self, name="DNS:localhost"):
        """Returns the files of a certificate for this name, and of its key."""
        certificate, key = self.folder / "cert.pem", self.folder / "key.pem"
        command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "1", "-subj", "/CN=squall"]
        names = ["-addext", f"subjectAltName={name}", "-out", certificate, "-keyout", key]
        subprocess.run(command + names, capture_output=True, check=True)
        return certificate, key

    def assert_status(self, squall, status, expected=0):
        self.assertEqual(status, expected, squall.output)
