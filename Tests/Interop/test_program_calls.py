"""What a program sees of its kernel, its machine and the network."""

import subprocess
import time

from programs import WITHOUT_NAMESPACES, ProgramCase

CHECKS = ["waits", "long_writes", "signals", "signal_files", "timer_files", "children", "locks", "loopback",
          "ended_by_another_thread", "dialling_again", "unix_sockets"]
ECHO = """
import socket
with socket.create_server(("", 7000)) as listener:
    while True:
        connection, (caller, _) = listener.accept()
        try:
            data = connection.makefile("rb").read()
            print("read", len(data), "from", caller)
            __import__("time").sleep(100 if len(data) > 100 else 0)
            connection.sendall(data[::-1])
        except OSError as error:
            print(error.strerror)
        connection.close()
"""


class KernelTests(ProgramCase):
    def test_calls_behave_as_on_linux(self):
        # Linux itself is the judge of the checks.
        real = [subprocess.Popen(["/usr/bin/python3", "-B", "calls.py", "--late", check], cwd=self.folder) for check in CHECKS]
        self.assertEqual([process.wait() for process in real], [0] * len(CHECKS))
        scenario = f"duration: 1m\nnodes:\n  app: {{program: [python3, calls.py, {', '.join(CHECKS)}]}}"
        for inside in ((), WITHOUT_NAMESPACES):
            result = self.play(scenario, inside=inside)
            self.assertEqual(result.printed(), [f"{check} holds" for check in CHECKS])
            self.assertTrue(result.run["repeatable"], result.output)

    def test_nothing_of_the_machine_or_the_moment_shows(self):
        code = """
import os, socket, tempfile, time, uuid
for number in range(3):
    with tempfile.NamedTemporaryFile() as file:
        time.sleep(10)
        os.write(file.fileno(), b"x")
        print(file.name, os.stat(file.name), os.fstat(file.fileno()).st_mtime_ns)
print(os.stat("."), os.stat("/proc/self"), os.fstat(os.pipe()[0]), os.getpid(), sorted(os.environ.items()))
print(os.cpu_count(), socket.gethostname(), os.times(), os.getloadavg(), id(object()), hash("a"), uuid.uuid4())
for name in ("uptime", "meminfo", "sys/kernel/random/uuid"):
    print(open("/proc/" + name).read().split())
print(open("/dev/urandom", "rb").read(8).hex())
"""
        first = self.python(code).printed()
        time.sleep(0.02)
        self.environment = self.environment | {"STRAY": "variable"}
        self.assertEqual(self.python(code).printed(), first)
        self.assertIn("st_mtime=1767225620", first[1])
        self.assertTrue(first[4].startswith("1 app "), first[4])

    def test_the_seed_varies_the_order_of_threads(self):
        code = """
import threading, time
order, start = [], threading.Barrier(4)
threads = [threading.Thread(target=lambda n=n: (start.wait(), order.append(n))) for n in range(4)]
[thread.start() for thread in threads], [thread.join() for thread in threads], print(order)
"""
        self.assertGreater(len({self.python(code, "--seed", seed).printed()[0] for seed in range(6)}), 1)

    def test_faults_strike_the_process_and_its_files_survive(self):
        code = """
import os, time
with open(os.environ["HOME"] + "/starts", "a") as file:
    file.write("x")
while True:
    print(os.path.getsize(file.name), round(time.time() - 1767225600), round(time.monotonic() - 1000))
    time.sleep(10)
"""
        timeline = """timeline:
  - {at: 5s, who: app, do: freeze, for: 10s}
  - {at: 20s, who: app, do: skew, by: 1h}
  - {at: 30s, who: app, do: crash, for: 15s}"""
        self.assertEqual(
            self.python(code, more=timeline).printed(), ["1 0 0", "1 15 15", "1 3625 25", "2 3645 45", "2 3655 55"]
        )

    def test_members_are_processes_of_their_own_and_output_is_data(self):
        result = self.play("""
duration: 1s
nodes:
  app:
    count: 2
    program: [sh, -c, 'echo "{\\"n\\": $$1}"; echo $$WHO $$(getent hosts app-1) >&2; printf end', sh, $index]
    env: {WHO: member $index}
expect: [{who: app.1, event: output, where: {data.n: 1}, count: 1}]
""")
        self.assertEqual(result.printed("app.1"), ['{"n": 1}', "member 1 10.0.0.2 app-1", "end"])


class NetworkTests(ProgramCase):
    def talk(self, code, timeline=""):
        self.write("echo.py", ECHO)
        self.write("app.py", f"import socket, time\ntime.sleep(1)\n{code}")
        nodes = "echo: {program: [python3, echo.py]}, app: {program: [python3, app.py], link: {latency: 50ms}}"
        return self.play(f"duration: 5m\nnodes: {{{nodes}}}\ntimeline: [{timeline}]", "--pcap")

    def test_a_half_closed_stream_carries_a_long_answer_long_after(self):
        result = self.talk("""
start = time.monotonic()
connection, data = socket.create_connection(("echo", 7000)), bytes(range(256)) * 8000
print(round(time.monotonic() - start, 2))
connection.sendall(data)
connection.shutdown(socket.SHUT_WR)
print(connection.makefile("rb").read() == data[::-1])
""")
        self.assertEqual(result.printed(), ["0.1", "read 2048000 from 10.0.0.2", "True"])

    def test_the_last_bytes_of_a_program_that_fails_still_leave(self):
        self.write("echo.py", ECHO)
        self.write("app.py", "import socket\ns = socket.create_connection(('echo', 7000))\ns.send(b'bye')\nexit(1)")
        nodes = "app: {program: [python3, app.py]}, echo: {program: [python3, echo.py]}"
        self.assertEqual(self.play(f"duration: 1s\nnodes: {{{nodes}}}", status=1).printed("echo"), ["read 3 from 10.0.0.1"])

    def test_errors_are_those_of_tcp(self):
        result = self.talk(
            """
def show(action):
    try:
        action()
    except OSError as error:
        print(round(time.monotonic() - 1000), error.strerror)
show(lambda: socket.create_connection(("echo", 7001)))
show(lambda: socket.create_connection(("echo", 7000)).recv(1))
time.sleep(10)
show(lambda: socket.create_connection(("echo", 7000)))
""",
            "{at: 10s, who: echo, do: reset}, {at: 15s, who: echo, do: offline}",
        )
        self.assertEqual(
            result.printed("app"), ["1 Connection refused", "10 Connection reset by peer", "155 Connection timed out"]
        )

    def test_keep_alive_finds_a_dead_peer_and_leaves_a_live_one(self):
        result = self.talk(
            """
connection = socket.create_connection(("echo", 7000))
connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
for option, value in [(socket.TCP_KEEPIDLE, 20), (socket.TCP_KEEPINTVL, 5), (socket.TCP_KEEPCNT, 3)]:
    connection.setsockopt(socket.IPPROTO_TCP, option, value)
try:
    connection.recv(1)
except TimeoutError:
    print(round(time.monotonic() - 1000))
""",
            "{at: 70s, who: echo, do: offline}",
        )
        # The last answer comes at 61 s. Then come 20 s of silence, and three probes 5 s apart.
        self.assertEqual(result.printed("app"), ["96"])
        command = ["tshark", "-r", result.out / "played/capture.pcap", "-Y", "tcp.analysis.keep_alive"]
        self.assertEqual(len(subprocess.run(command, capture_output=True, check=True).stdout.splitlines()), 6)
