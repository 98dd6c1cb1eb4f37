"""`make install`, `make package` and what they carry, judged by dpkg, man and the shells themselves."""

import os
import pty
import re
import select
import subprocess
import tempfile
import unittest
from pathlib import Path

import yaml
from harness import PATIENCE, PROJECT, SQUALL

PROTOCOLS = ["eventflit", "databridges", "migratorydata", "convertigo", "bridgefy"]

# What is typed, and the whole of what it completes to.
COMPLETIONS = {
    "squall vali": "validate",
    "squall new conv": "convertigo",
    "squall run --known-f": "--known-failures",
    "squall run fir": "first.yaml",
    "squall run --out fi": "filed",
    "squall check --protocol mig": "migratorydata",
    "squall explain eventflit.gat": "eventflit.gateway",
}


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert result.returncode == 0, f"{command}: {result.stdout}{result.stderr}"
    return result


def make(*arguments):
    run("make", "-C", PROJECT, f"SQUALL={SQUALL}", *arguments)


def on_terminal(command, typed="", prompt="", **options):
    """What a program shows on a terminal, where `typed` is typed once `prompt` shows."""
    ours, theirs = pty.openpty()
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, **options) as process:
        os.close(theirs)
        shown = ""
        try:
            while select.select([ours], [], [], PATIENCE)[0]:
                shown += os.read(ours, 65536).decode()
                if typed and prompt in shown:
                    os.write(ours, typed.encode())
                    typed = ""
        except OSError:
            pass  # It has hung up.
        process.kill()
    os.close(ours)
    return shown


class Installed(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.prefix = Path(cls.enterClassContext(tempfile.TemporaryDirectory())) / "my tools"
        make("install", f"PREFIX={cls.prefix}")

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        environment = {"PATH": f"{self.prefix}/bin:/usr/bin:/bin", "HOME": str(self.folder), "TERM": "xterm"}
        self.place = {"cwd": self.folder, "env": environment | {"SHARE": f"{self.prefix}/share"}}
        run("sh", "-c", "squall new eventflit >first.yaml; mkdir filed", **self.place)

    def test_the_links_of_the_manual_lead_somewhere(self):
        pages = list((self.prefix / "share/doc/squall").rglob("*.md"))
        links = [(page, link) for page in pages for link in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text())]
        self.assertGreater(len(links), 100)
        self.assertEqual([(page.name, link) for page, link in links if not (page.parent / link).exists()], [])

    def test_the_man_page_has_every_command_and_option(self):
        page = run("sh", "-c", "MANWIDTH=200 man --warnings=w squall", **self.place)
        self.assertEqual(page.stderr, "")
        commands = re.findall(r"^  ([a-z]+) ", run(SQUALL, "--help").stdout, re.MULTILINE)
        self.assertGreater(len(commands), 10)
        for command in commands:
            section = re.search(rf"^   squall {command}\b.*?(?=^ {{0,3}}\S)", page.stdout, re.MULTILINE | re.DOTALL)[0]
            for option in set(re.findall(r"^  (--\S+)", run(SQUALL, command, "--help").stdout, re.MULTILINE)):
                self.assertIn(option, page.stdout if option == "--help" else section)

    def assert_completes(self, shell, setup):
        keys = "".join(f"{line}\t\n" for line in COMPLETIONS)
        typed = f"{setup}; squall() {{ echo \"${{@: -1}}\" >>log; }}\n{keys}exit\n"
        self.place["env"]["PS1"] = "ready>"
        on_terminal(shell, typed, "ready>", start_new_session=True, **self.place)
        completed = [word.rstrip("/=") for word in (self.folder / "log").read_text().split()]
        self.assertEqual(completed, list(COMPLETIONS.values()))

    def test_bash_completes(self):
        self.assert_completes(["bash", "--norc"], 'source "$SHARE/bash-completion/completions/squall"')

    def test_zsh_completes(self):
        self.assert_completes(["zsh", "-f"], 'fpath+=("$SHARE/zsh/site-functions"); autoload compinit; compinit -u')

    def test_fish_completes(self):
        for line, word in COMPLETIONS.items():
            script = f'source "$SHARE/fish/vendor_completions.d/squall.fish"; complete -C "{line}"'
            result = run("fish", "--no-config", "-c", script, **self.place)
            offers = [offer.split("\t")[0].rstrip("/") for offer in result.stdout.splitlines()]
            self.assertEqual((offers, result.stderr), ([word], ""))

    def test_only_a_terminal_gets_colour_and_not_with_no_color(self):
        command = ["squall", "run", "first.yaml"]
        self.assertIn("\x1b[1;32mPASS", on_terminal(command, **self.place))
        self.assertNotIn("\x1b", run(*command, **self.place).stdout)
        self.place["env"]["NO_COLOR"] = "1"
        self.assertRegex(on_terminal(command, **self.place), r"(\A|\x1b\[K)PASS  Viewers")

    def test_the_steps_of_the_example_workflow_work(self):
        text = (PROJECT / "docs/installation.md").read_text().partition("```yaml\nname: Squall")[2].partition("```")[0]
        steps = [step.get("run", "") for step in yaml.safe_load("name: Squall" + text)["jobs"]["scenarios"]["steps"]]
        steps = [step for step in steps if step.startswith(("squall", "cat"))]
        self.assertEqual(len(steps), 3)
        self.place["env"]["GITHUB_STEP_SUMMARY"] = "summary"
        run("sh", "-ec", "\n".join(["mkdir scenarios; mv first.yaml scenarios", *steps]), **self.place)
        self.assertIn("first", (self.folder / "summary").read_text())

    def test_uninstalling_leaves_no_file(self):
        make("install", f"DESTDIR={self.folder}/stage")
        self.assertTrue((self.folder / "stage/usr/local/bin/squall").is_file())
        make("uninstall", f"DESTDIR={self.folder}/stage")
        self.assertEqual(run("find", self.folder / "stage", "-type", "f").stdout, "")


class Package(unittest.TestCase):
    def test_it_declares_its_libraries_and_runs_every_starter_without_swift(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        run(PROJECT / "Packaging/debian", SQUALL, folder)
        [package] = folder.glob("squall_*.deb")
        depends = run("dpkg-deb", "--field", package, "Depends").stdout
        for library in ["libc6", "libexpat", "libicu", "libpcap", "libssl", "libyaml", "zlib1g"]:
            self.assertIn(library, depends)
        run("dpkg-deb", "--extract", package, folder / "root")
        linked = run("ldd", folder / "root/usr/bin/squall").stdout
        for library in ["swift", "libicu", "libpcap"]:
            self.assertNotIn(library, linked)
        for protocol in PROTOCOLS:
            self.assertTrue((folder / f"root/usr/share/squall/wireshark/{protocol}.lua").is_file())
            (folder / protocol).mkdir()
            script = f"squall new {protocol} >first.yaml && squall run first.yaml"
            result = run("/bin/sh", "-c", script, cwd=folder / protocol, env={"PATH": f"{folder}/root/usr/bin"})
            self.assertIn("1 passed, 0 failed", result.stdout)
            self.assertNotIn("warning", result.stdout + result.stderr)


class MissingLibrary(unittest.TestCase):
    def test_only_the_run_that_needs_it_fails_and_names_it(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        # The loader gives up at an empty file, and does not go on to the system's.
        for name in ["libpcap.so.0.8", "libpcap.so.1"]:
            (folder / name).touch()
        place = {"cwd": folder, "env": os.environ | {"LD_LIBRARY_PATH": str(folder)}}
        command = [SQUALL, "run", PROJECT / "Scenarios/server-restart.yaml", "--pcap"]
        run(*command, **place)
        result = subprocess.run([*command, "--filter", "tcp"], capture_output=True, text=True, check=False, **place)
        self.assertEqual(result.returncode, 2)
        self.assertRegex(result.stderr, r"squall: error: .*libpcap\.so.*; install it")
