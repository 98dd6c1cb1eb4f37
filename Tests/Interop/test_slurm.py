"""`--slurm` against a real Slurm: what it merges is what one process writes."""

import json
import signal
import subprocess
import tempfile
from pathlib import Path

from cluster import Cluster
from harness import PATIENCE, SQUALL, Case, until

SCENARIO = """\
protocol: eventflit
duration: 10s
params: {viewers: 2, label: news}
nodes:
  hub: {role: server}
  api: {role: backend}
  viewer: {role: client, count: $viewers, link: 3g}
timeline:
  - {who: viewer, do: connect}
  - {at: 2s, who: viewer, do: subscribe, channel: news}
  - {at: 5s, every: 1s, who: api, do: publish, channel: news, event: tick, data: $label $n}
expect: [connected == 2]
"""
SWEEP = ["sweep", "a.yaml", "--vary", "viewer.link.loss=0%,2%", "--seeds", "4"]


class SlurmTests(Case):
    @classmethod
    def setUpClass(cls):
        cls.cluster = cls.enterClassContext(Cluster(Path(cls.enterClassContext(tempfile.TemporaryDirectory()))))
        cls.cluster.start()

    def setUp(self):
        super().setUp()
        self.write("a.yaml", SCENARIO)

    def start(self, *arguments, **variables):
        process = subprocess.Popen(
            [SQUALL, *arguments],
            cwd=self.folder,
            env=self.cluster.environment | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def finish(self, process, status=0):
        output, _ = process.communicate(timeout=4 * PATIENCE)
        self.assertEqual(process.returncode, status, output)
        return output

    def assert_as_one_process(self, arguments, out, status=0):
        self.finish(self.start(*arguments, "--out", "whole"), status)
        files = [path for path in (self.folder / "whole").rglob("[!.]*") if path.is_file()]
        self.assertGreater(len(files), 3)
        for file in files:
            merged = self.folder / out / file.relative_to(self.folder / "whole")
            self.assertEqual(merged.read_bytes(), file.read_bytes(), merged)

    def submit_to_a_closed_partition(self):
        """Its tasks wait until `open_partition`, so that a test can act on them first."""
        self.cluster.run("scontrol", "update", "PartitionName=all", "State=DOWN")
        self.addCleanup(self.open_partition)
        process = self.start(*SWEEP, "--slurm", "3", "--out", "out")
        line = process.stdout.readline()
        self.assertRegex(line, r"^Submitted 3 shards as job \d+$")
        return process, line.split()[-1]

    def open_partition(self):
        self.cluster.run("scontrol", "update", "PartitionName=all", "State=UP")

    def test_the_daemons_listen_on_loopback_alone(self):
        rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:]]
        ends = [row[1].split(":") for row in rows if row[3] == "0A"]
        self.assertEqual([host for host, port in ends if int(port, 16) in self.cluster.ports], ["0100007F"] * 2)

    def test_run_and_explore(self):
        self.write("b.yaml", SCENARIO.replace("== 2", "== 3"))
        for arguments, status in (["run", "a.yaml", "b.yaml", "--pcap"], 1), (["explore", "a.yaml", "--seeds", "3"], 0):
            self.finish(self.start(*arguments, "--slurm", "2", "--out", "out"), status)
            self.assert_as_one_process(arguments, "out", status)

    def test_secrets_reach_the_tasks_and_no_file(self):
        arguments = [*SWEEP, "--set", "hub.options.secret=Hu5h 'one'", "--set-env", "api.options.secret=SECRET"]
        self.finish(self.start(*arguments, "--slurm", "2", "--out", "out", SECRET="Hu5h 'one'"))
        files = [path for path in (self.folder / "out").rglob("*") if path.is_file()]
        self.assertLessEqual({"job.sh", "1.log", "shard.json"}, {path.name for path in files})
        self.assertEqual([path for path in files if b"Hu5h" in path.read_bytes()], [])
        self.finish(self.start("run", "a.yaml", "--out", "out"))
        self.assertFalse((self.folder / "out/shards").exists())

    def test_a_lost_shard_is_submitted_again(self):
        process, job = self.submit_to_a_closed_partition()
        self.cluster.run("scancel", f"{job}_2")
        self.open_partition()
        self.assertIn("Lost shard 2; submitted again", self.finish(process))
        self.assert_as_one_process(SWEEP, "out")

    def test_an_array_outlives_its_follower(self):
        process, job = self.submit_to_a_closed_partition()
        process.send_signal(signal.SIGHUP)
        self.assertIn(f"job {job} runs on", self.finish(process, -signal.SIGHUP))
        second = self.start(*SWEEP, "--slurm", "3", "--out", "out")
        self.assertEqual(second.stdout.readline(), f"Taking up job {job}\n")
        second.kill()
        second.wait()
        other = self.start(*SWEEP, "--seed", "9", "--slurm", "3", "--out", "out")
        self.assertIn(f"job {job} is still writing", self.finish(other, 2))
        again = self.start(*SWEEP, "--slurm", "3", "--out", "out", SQUEUE_STATES="completed")
        self.assertEqual(again.stdout.readline(), f"Taking up job {job}\n")
        self.open_partition()
        self.assertNotIn("ubmitted", self.finish(again))
        self.assert_as_one_process(SWEEP, "out")

    def test_ctrl_c_cancels_the_array(self):
        process, job = self.submit_to_a_closed_partition()
        self.assertEqual(self.cluster.queue, [f"{job}_{task}" for task in (1, 2, 3)])
        process.send_signal(signal.SIGINT)
        self.finish(process, -signal.SIGINT)
        until(lambda: not self.cluster.queue, "empty queue")

    def test_a_shard_that_never_finishes_is_named(self):
        process, _ = self.submit_to_a_closed_partition()
        self.write("out/shards/2", "in the way of its folder")
        self.open_partition()
        output = self.finish(process, 2)
        self.assertIn("shard 2 did not finish in 3 attempts", output)
        log = Path(output.split("'")[-2]).read_text()
        self.assertEqual(log.count("cannot make the folder"), 3, log)
        self.assertFalse((self.folder / "out/report.json").exists())

    def test_a_refusal_is_passed_on(self):
        process = self.start(*SWEEP, "--slurm", "2", SBATCH_PARTITION="absent")
        self.assertIn("invalid partition specified: absent", self.finish(process, 2))

    def test_names_and_values_stay_text(self):
        text = "'\"; touch made $(touch made) `touch made` %j </script>\n#SBATCH --partition=absent\n=1+1"
        name = "-" + text.replace("/", "")
        self.folder /= name
        self.folder.mkdir()
        self.write(name + ".yaml", SCENARIO)
        arguments = ["sweep", "./" + name + ".yaml", "--seeds", "2", "--vary", "label=" + text]
        self.finish(self.start(*arguments, "--slurm", "2", "--out", name))
        self.assert_as_one_process(arguments, name)
        report = json.loads((self.folder / name / "report.json").read_text())
        self.assertEqual(report["sweep"]["points"][0]["at"][0]["value"], text)
        self.assertTrue((self.folder / name / "shards/2.log").exists())
        self.assertEqual(list(self.folder.parent.rglob("made")), [])
