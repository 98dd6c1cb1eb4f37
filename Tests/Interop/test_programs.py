"""Programs in five languages go through faults in virtual time, and do so in the same way each time."""

import json
import os
import re
import shlex
import shutil
import subprocess

import yaml
from harness import CONFORMANCE
from programs import WITHOUT_NAMESPACES, ProgramCase

# `SQUALL_REPEATS=20` makes a longer trial.
REPEATS = int(os.environ.get("SQUALL_REPEATS", "3"))
NODE = "env: {NODE_PATH: /usr/share/nodejs}"
NEWS = """
protocol: eventflit
duration: 1m
nodes:
  hub: {role: server, options: {dialect: pusher}}
  api: {role: backend}
  app: {role: client, link: lte, %s}
timeline:
  - {at: 1s, every: 1s, who: api, do: publish, channel: news, event: story, data: story $n}
"""
FAULTS = """\
  - {at: 10.5s, who: hub, do: crash, for: 3s}
  - {at: 25.5s, who: app, do: offline, for: 10s}
expect:
  - connected == 1
  - connects == 3
  - {who: app, event: output, where: {data.got: story 5}, count: 1}
  - {who: app, event: output, where: {data.got: story 11}, count: 0}
  - {who: app, event: output, where: {data.got: story 20}, count: 1}
  - {who: app, event: output, where: {data.got: story 30}, count: 0}
  - {who: app, event: output, where: {data.got: story 50}, count: 1}
"""
BEHIND_NGINX = """
protocol: eventflit
duration: 1m
nodes:
  hub: {role: server, program: [node, server.js], options: {port: 6001}, %s}
  proxy: {program: [sh, -c, 'exec nginx -e stderr -p "$$TMPDIR" -c "$$PWD/nginx.conf"'], link: lan}
  api: {role: backend, options: {servers: proxy}}
  viewer: {role: client, count: 10, link: wifi, options: {servers: proxy}}
timeline:
  - {at: 1s, who: viewer, do: connect}
  - {at: 1s, who: viewer, do: subscribe, channel: news}
  - {at: 5s, every: 1s, times: 5, who: api, do: publish, channel: news, event: story, size: 50B}
  - {at: 10.5s, who: hub, do: crash, for: 3s}
  - {at: 25.5s, who: proxy, do: offline, for: 10s}
  - {at: 50s, every: 1s, times: 5, who: api, do: publish, channel: news, event: story, size: 50B}
expect: [connected == 10, delivered == 100, missed == 0, connects == 20, unrecovered == 0]
"""

ADAPTER = """
import json, socket, time
print(json.dumps({"adapter": 1}))
connection = socket.create_connection(("hub", 80))
connection.sendall(
    b"GET /app/app-key?protocol=7 HTTP/1.1\\r\\nHost: hub\\r\\nUpgrade: websocket\\r\\nConnection: Upgrade\\r\\n"
    b"Sec-WebSocket-Version: 13\\r\\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\\r\\n\\r\\n")
time.sleep(1)
connection.recv(4096)
print(json.dumps({"event": "message", "channel": "news", "name": "invented"}))
for state in ("connected", "disconnected", "connected"):
    print(json.dumps({"event": "state", "to": state}))
    time.sleep(10)
"""


class RepeatingCase(ProgramCase):
    def assert_repeats(self, scenario, **options):
        def essence(*arguments):
            result = self.play(scenario, "--pcap", *arguments, **options)
            self.assertTrue(result.run["repeatable"], result.output)
            return result.run["digest"], result.file("capture.pcap"), result.printed()

        first = essence()
        for _ in range(REPEATS - 1):
            self.assertEqual(essence(), first)
        for mine, other in zip(first, essence("--seed", 2), strict=True):
            self.assertNotEqual(mine, other)
        return first[2]

    def assert_client_repeats(self, keys, **options):
        lines = [json.loads(line) for line in self.assert_repeats(NEWS % keys + FAULTS, **options)]
        story = next(line for line in lines if line.get("got") == "story 50")
        # It is published 51 s after midnight on 1 January 2026.
        self.assertTrue(0 <= story["at"] - 1_767_225_651 < 0.5, story)


class LanguageTests(RepeatingCase):
    def test_python_threads(self):
        self.assert_client_repeats("program: [python3, threads.py]")

    def test_python_threads_without_namespaces(self):
        self.assert_client_repeats("program: [python3, threads.py]", inside=WITHOUT_NAMESPACES)

    def test_asyncio(self):
        self.assert_client_repeats("program: [python3, tasks.py]")

    def test_node(self):
        self.assert_client_repeats(f"program: [node, client.js], {NODE}")

    def test_static_go(self):
        environment = os.environ | {"CGO_ENABLED": "0", "GOCACHE": str(self.folder / "tmp/go")}
        subprocess.run(["go", "build", "-o", "go-client", "client.go"], cwd=self.folder, env=environment, check=True)
        self.assert_client_repeats("program: ./go-client")

    def test_node_behind_nginx(self):
        self.assert_repeats(BEHIND_NGINX % NODE)

    def test_runs_side_by_side_do_not_disturb_each_other(self):
        names = [self.write(f"copy-{number}.yaml", NEWS % "program: [python3, tasks.py]" + FAULTS) for number in range(4)]
        result = self.squall("run", *names, "--allow-programs", "--jobs", 4)
        self.assertEqual(len({run["digest"] for run in result.report["runs"]}), 1)


class CommandTests(ProgramCase):
    def test_a_server_takes_the_suite(self):
        shutil.copytree(CONFORMANCE, self.folder / "suite")
        files = [f"suite/Server/{name}.yaml" for name in ("ws-ping", "ws-close", "presence-join-leave")]
        settings = ["dialect=pusher", "hub.options.port=6001", "hub.env.NODE_PATH=/usr/share/nodejs"]
        options = ["--program", "hub=node server.js", "--allow-programs", *(f"--set={each}" for each in settings)]
        # This server knows nothing of presence.
        runs = self.squall("run", *files, *options, status=1).report["runs"]
        self.assertEqual([run["status"] for run in runs], ["passed", "passed", "failed"])

    def test_a_sweep_in_shards_has_the_figures_of_the_whole(self):
        file = self.write("swept.yaml", NEWS % "program: [python3, tasks.py]")
        sweep = ["sweep", file, "--allow-programs", "--vary", "app.link.latency=10ms,200ms", "--seeds", 2]
        whole = self.squall(*sweep)
        merged = self.squall("merge", *(self.squall(*sweep, "--shard", f"{index}/2").out for index in (1, 2)))
        self.assertEqual((merged.out / "sweep.csv").read_text(), (whole.out / "sweep.csv").read_text())
        self.assertIn("output text=", self.squall("story", file, "--allow-programs", "--node", "app").output)

    def test_shards_of_two_versions_of_a_program_are_not_merged(self):
        file = self.write("edited.yaml", "duration: 1s\nnodes: {app: {program: [sh, edited.sh]}}")
        for command in ("sweep", "explore"):
            shards = []
            for index in (1, 2):
                self.write("edited.sh", f"echo {index}")
                shards.append(self.squall(command, file, "--allow-programs", "--seeds", 2, "--shard", f"{index}/2").out)
            self.assertIn("had other contents", self.squall("merge", *shards, status=2).output)

    def test_an_adapter_is_connected_only_while_it_says_so(self):
        self.write("app.py", ADAPTER)
        nodes = "nodes: {hub: {role: server}, app: {role: client, program: [python3, app.py]}}"
        checks = [f"{{at: {at}s, check: connected == {count}}}" for at, count in ((5, 1), (15, 0), (25, 1))]
        result = self.play(f"protocol: eventflit\nduration: 29s\n{nodes}\nexpect: [{', '.join(checks)}]")
        self.assertIn("printed a message that had not come over the wire", result.output)

    def test_a_forwarder_with_no_role_gives_no_protocol_a_false_alarm(self):
        for protocol, server, option, client in [
            ("eventflit", "hub", "servers", "viewer"),
            ("databridges", "hub", "routers", "app"),
            ("migratorydata", "hub-1", "servers", "trader"),
            ("convertigo", "hub", "server", "device"),
        ]:
            with self.subTest(protocol):
                scenario = yaml.safe_load(self.squall("new", protocol, writes=False).output)
                scenario["nodes"]["proxy"] = {"program": ["python3", "forward.py", server]}
                scenario["nodes"][client].setdefault("options", {})[option] = "proxy"
                # Replicas are known from the wire, which is not read here.
                scenario["expect"] = [each for each in scenario["expect"] if "diverged" not in str(each)]
                self.assertEqual(self.play(json.dumps(scenario)).run["failures"], [])


class SwiftTests(RepeatingCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        source = (cls.folder / "client.swift").read_text()
        # Each failed attempt makes the next wait ten times as long, without a limit.
        planted = source.replace("min(failures + 1, 3)", "(0..<failures).reduce(1) { wait, _ in wait * 10 }")
        assert planted != source
        (cls.folder / "planted.swift").write_text(planted)
        for name in ("client", "planted"):
            command = ["swiftc", "-use-ld=lld", "-static-stdlib", f"{name}.swift", "-o", f"swift-{name}"]
            subprocess.run(command, cwd=cls.folder, check=True)

    def test_swift(self):
        self.assert_client_repeats("program: ./swift-client")

    def test_a_planted_mistake_is_found_and_shrunk_and_the_mended_program_passes(self):
        self.write("news.yaml", NEWS % "real: true" + "chaos: {settle: 25s}\n")
        found = self.squall("explore", "news.yaml", "--program", "app=./swift-planted", "--first", status=1)
        [finding] = found.report["explorations"][0]["findings"]
        self.assertEqual(finding["subject"], "unrecovered == 0")
        self.assertLessEqual(finding["steps"], 3)

        # The command that is printed works from any folder, since the file names the program's.
        command = shlex.split(re.search("Repeat with: squall (.*)", found.output)[1])
        self.assertIn("expected: unrecovered == 0", self.squall(*command, status=1).output)
        self.squall("explore", "news.yaml", "--program", "app=./swift-client", "--seeds", 10 * REPEATS)
