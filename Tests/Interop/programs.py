"""Runs Squall with programs as nodes, as a user other than root, in a folder that holds all that it needs."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import PATIENCE, PROJECT, SQUALL

NOBODY = 65534
USER = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
# In a namespace that may hold no others, as in many containers.
WITHOUT_NAMESPACES = ["unshare", "-Ur", "sh", "-c", 'echo 0 >/proc/sys/user/max_user_namespaces && exec "$@"', "sh"]


class Result:
    def __init__(self, process, out):
        self.status, self.output, self.out = process.returncode, process.stdout, out

    @property
    def report(self):
        return json.loads((self.out / "report.json").read_text())

    @property
    def run(self):
        return self.report["runs"][0]

    def file(self, name):
        return (self.out / self.run["scenario"] / name).read_bytes()

    def events(self, kind, node=None):
        lines = map(json.loads, self.file("trace.jsonl").splitlines())
        return [line for line in lines if line["event"] == kind and node in (None, line["node"])]

    def printed(self, node=None):
        return [line["text"] for line in self.events("output", node)]


class ProgramCase(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        shutil.copytree(PROJECT / "Tests/Programs", cls.folder, dirs_exist_ok=True)
        shutil.copy(SQUALL, cls.folder / "squall")
        for name in ("tmp", "out"):
            (cls.folder / name).mkdir()
            (cls.folder / name).chmod(0o777)
        cls.folder.chmod(0o755)
        cls.environment = {"PATH": "/usr/bin:/bin:/usr/sbin", "TMPDIR": str(cls.folder / "tmp")}

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return name

    def start(self, *arguments, inside=()):
        command = [*inside, "./squall", *map(str, arguments)]
        return subprocess.Popen(
            command, cwd=self.folder, env=self.environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **USER
        )

    def squall(self, *arguments, status=0, inside=(), writes=True):
        out = self.folder / "out" / os.urandom(4).hex()
        with self.start(*arguments, *(["--out", out] if writes else []), inside=inside) as process:
            try:
                output, _ = process.communicate(timeout=10 * PATIENCE)
            finally:
                process.kill()
        self.assertEqual(process.returncode, status, output)
        return Result(subprocess.CompletedProcess(arguments, process.returncode, output), out)

    def play(self, scenario, *arguments, **options):
        return self.squall("run", self.write("played.yaml", scenario), "--allow-programs", "--trace", *arguments, **options)

    def python(self, code, *arguments, more="", **options):
        """Runs this code as the node `app`."""
        self.write("app.py", code)
        return self.play(f"duration: 1m\nnodes:\n  app: {{program: [python3, app.py]}}\n{more}", *arguments, **options)
