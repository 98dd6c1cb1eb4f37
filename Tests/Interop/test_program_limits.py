"""A program runs only with consent, reaches nothing outside, and fails with a message that names it."""

import os
import select
import signal
import socket
from pathlib import Path

from harness import HOST, until
from programs import WITHOUT_NAMESPACES, ProgramCase


class ConsentTests(ProgramCase):
    def setUp(self):
        self.marker = self.folder / "out" / self.id()
        nodes = f"hub: {{role: server}}, app: {{role: client, program: [touch, {self.marker}]}}"
        self.file = self.write("touch.yaml", f"protocol: eventflit\nduration: 1s\nnodes: {{{nodes}}}")

    def test_no_command_starts_one_without_it(self):
        for command in (["run"], ["explore"], ["sweep"], ["story"], ["serve", "--listen", "hub=0"], ["run", "--program", "hub=true"]):
            refusal = self.squall(*command, self.file, status=2).output
            self.assertIn(f"'app' would run this command: touch {self.marker}", refusal)
            self.assertIn("--allow-programs", refusal)
        for options in ([], ["--resolved"], ["--allow-programs"]):
            self.squall("validate", self.file, *options, writes=False)
        self.assertFalse(self.marker.exists())
        self.squall("run", self.file, "--allow-programs")
        self.assertTrue(self.marker.exists())

    def test_a_scenario_cannot_slip_one_into_a_sweep_or_into_the_users_command(self):
        nodes = "protocol: eventflit\nduration: 1s\nnodes: {hub: {role: server%s}}\n"
        swept = self.write("swept.yaml", nodes % "" + "sweep: {vary: {hub.program: [true]}}")
        self.assertIn("would run this command: true", self.squall("sweep", swept, status=2).output)
        preloading = self.write("preloading.yaml", nodes % ", env: {LD_PRELOAD: ./other.so}")
        refusal = self.squall("run", preloading, "--program", "hub=true", status=2).output
        self.assertIn("would change your command to: LD_PRELOAD=./other.so true", refusal)

    def test_a_command_of_the_users_replaces_the_scenarios(self):
        result = self.squall("run", self.file, "--program", """app=echo 'a  b' "c\\"" $HOME""", "--trace")
        self.assertEqual(result.printed(), ['a  b c" $HOME'])
        self.assertFalse(self.marker.exists())
        self.assertIn("did you mean 'app'", self.squall("run", self.file, "--program", "ap=true", "--allow-programs", status=2).output)


class IsolationTests(ProgramCase):
    def test_no_listener_outside_can_be_reached(self):
        tcp = self.enterContext(socket.create_server((HOST, 0)))
        udp = self.enterContext(socket.socket(type=socket.SOCK_DGRAM))
        udp.bind((HOST, 0))
        listeners, targets = [tcp, udp], [("AF_INET", "SOCK_STREAM", tcp.getsockname()), ("AF_INET", "SOCK_DGRAM", udp.getsockname())]
        for kind in ("SOCK_STREAM", "SOCK_DGRAM"):
            for name in (str(self.folder / "out" / kind), f"\0{self.folder}{kind}"):
                listeners.append(self.enterContext(socket.socket(socket.AF_UNIX, getattr(socket, kind))))
                listeners[-1].bind(name)
                if name[0] == "/":
                    os.chmod(name, 0o777)
                if kind == "SOCK_STREAM":
                    listeners[-1].listen()
                targets.append(("AF_UNIX", kind, name))
        code = f"""
import socket
for family, kind, address in {targets}:
    for reach in (lambda s: s.connect(address), lambda s: s.sendto(b"x", address), lambda s: s.sendmsg([b"x"], [], 0, address)):
        try:
            reach(socket.socket(getattr(socket, family), getattr(socket, kind)))
            print("reached", address)
        except OSError:
            print("refused")
"""
        for inside in ((), WITHOUT_NAMESPACES):
            result = self.python(code, inside=inside)
            self.assertEqual(result.printed(), ["refused"] * 18)
            self.assertIn("other nodes are reached by their names", result.output)
            self.assertEqual(select.select(listeners, [], [], 0)[0], [])

    def test_namespaces_are_used_where_they_are_allowed(self):
        self.assertEqual(self.python("import os; print(os.getpid())").printed(), ["2"])
        self.assertNotEqual(self.python("import os; print(os.getpid())", inside=WITHOUT_NAMESPACES).printed(), ["2"])

    def test_no_process_outlives_squall(self):
        word = os.urandom(8).hex()
        self.write("family.sh", "(setsid sh -c 'while :; do sleep 1; done' $1 &)\nwhile :; do sleep 1; done")
        self.write("family.yaml", f"duration: 300d\nnodes: {{app: {{program: [sh, family.sh, {word}]}}}}")

        def family():
            def holds_word(path):
                try:
                    return word.encode() in path.read_bytes()
                except OSError:
                    return False

            return [path for path in Path("/proc").glob("[0-9]*/cmdline") if holds_word(path)]

        for inside in ((), WITHOUT_NAMESPACES):
            for number in (signal.SIGINT, signal.SIGKILL):
                with self.start("run", "family.yaml", "--allow-programs", "--out", "out/family", inside=inside) as squall:
                    until(lambda: len(family()) >= 2, "programs")
                    squall.send_signal(number)
                    squall.communicate()
                until(lambda: not family(), "end of the programs")


class FailureTests(ProgramCase):
    def assert_breaks(self, rule, code, *phrases):
        result = self.python(code, status=1)
        [failure] = result.run["failures"]
        self.assertEqual(failure["rule"], rule)
        for phrase in ("app ", *phrases):
            self.assertIn(phrase, failure["message"])
        return result

    def test_a_missing_command(self):
        self.write("script", "#!/no/such/shell\n")
        for command, words in [
            ("nothing-here", "there is no command 'nothing-here' on the PATH"),
            ("./script", "is not executable"),
            ("python3 app.py", "list its words: [python3, app.py]"),
            ("[]", "expected a command"),
        ]:
            self.assertIn(words, self.play(f"duration: 1s\nnodes: {{app: {{program: {command}}}}}", status=2).output)
        (self.folder / "script").chmod(0o755)
        refusal = self.play("duration: 1s\nnodes: {app: {program: ./script}}", status=2).output
        self.assertRegex(refusal, r"the program of 'app' \(./script\) cannot start: .* names an interpreter")
        self.squall("explore", "played.yaml", "--allow-programs", "--seeds", 1, status=2)
        self.write("script", "\ufeff#!/bin/sh\n")
        self.assertIn("BOM", self.squall("run", "played.yaml", "--allow-programs", status=2).output)

    def test_a_client_on_the_wrong_port_gets_a_warning(self):
        self.write("app.py", "import socket, time; time.sleep(1); socket.socket().connect_ex(('hub', 6001))")
        result = self.play("protocol: eventflit\nduration: 5s\nnodes: {hub: {role: server}, app: {role: client, program: [python3, app.py]}}")
        self.assertIn("was refused at hub:6001, and never got a connection", result.output)

    def test_an_exit_shows_the_last_lines_in_every_report(self):
        result = self.assert_breaks("program.exit", "print('first words'); import missing", "status 1", "No module named 'missing'")
        self.assertIn("first words", result.output)
        for name in ("report.json", "junit.xml", "index.html"):
            self.assertIn("first words", (result.out / name).read_text())
        self.assert_breaks("program.exit", "import os; os.abort()", "signal 6")

    def test_a_client_that_ends_at_once_gets_a_warning(self):
        result = self.play("protocol: eventflit\nduration: 1s\nnodes: {hub: {role: server}, app: {role: client, program: 'true'}}")
        self.assertIn("the program of 'app' (true) ended without an error before it had connected", result.output)

    def test_a_spin(self):
        result = self.assert_breaks("program.limits", "while True: pass", "spins: 3 times")
        self.assertFalse(result.run["repeatable"])

    def test_a_spin_on_system_calls(self):
        self.assert_breaks("program.limits", "import select\nwhile True: select.select([], [], [], 0)", "never waited")

    def test_short_sleeps_are_no_spin(self):
        code = "import time\nfor _ in range(600): print('x\\n' * 99); time.sleep(0.0005)"
        self.assertEqual(len(self.python(code).printed()), 60_000)

    def test_forks_without_end(self):
        self.assert_breaks("program.limits", "import os, time\nwhile os.fork(): pass\ntime.sleep(99)", "200 processes")

    def test_a_flood(self):
        self.assert_breaks("program.limits", "while True: print('x\\n' * 1000)", "floods its output")
        self.assert_breaks("program.limits", "while True: print('x' * 9999, end='')", "a line of more than 1MiB")

    def test_a_sleep_in_the_real_kernel(self):
        result = self.python("import os, tempfile\nos.mkfifo(name := tempfile.mktemp())\nopen(name)", status=2)
        self.assertIn("slept for 5s in the system call openat", result.output)

    def test_a_call_that_is_not_handled_is_named(self):
        result = self.python("import ctypes; ctypes.CDLL(None).syscall(139, 3)")
        self.assertFalse(result.run["repeatable"])
        self.assertIn("the system call sysfs, which Squall does not handle", result.output)

    def test_a_secret_that_is_printed_is_masked(self):
        self.write("app.py", "import os; print('using', os.environ['API_TOKEN'], os.sys.argv); exit(1)")
        secret = "Zq7x19LmW04kTt"
        command = f"[python3, app.py, --password, 1{secret}, --secret=2{secret}]"
        scenario = f"duration: 1s\nnodes: {{app: {{program: {command}, env: {{API_TOKEN: 3{secret}}}}}}}"
        result = self.play(scenario, status=1)
        self.assertIn("using", result.output)
        refusal = self.squall("run", "played.yaml", status=2).output
        for text in [result.output, refusal] + [path.read_text() for path in result.out.rglob("*.*")]:
            self.assertNotIn(secret, text)
