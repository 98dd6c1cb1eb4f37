"""Types the commands of the manual's path for newcomers, and compares their output with what the pages show."""

import os
import re
import subprocess
from pathlib import Path

from harness import PROJECT, SQUALL, Case
from pages import blocks

PATH = [
    PROJECT / f"docs/{name}.md" for name in ["first-scenario", "reading-a-failure", "finding-failures", "your-own-code"]
]
WALL_TIME = re.compile(r"(?<=simulated in )\S+s|(?<= in )\S+s, \S+ a second")


def pattern(shown):
    """A line of three dots stands for any number of lines."""
    lines = WALL_TIME.sub("", shown).splitlines()
    return "".join(r"(?:.*\n)*" if line == "..." else re.escape(line) + r"\n" for line in lines)


class ManualPath(Case):
    def test_each_command_prints_what_its_page_shows(self):
        (self.folder / "bin").mkdir()
        (self.folder / "bin/squall").symlink_to(Path(SQUALL).resolve())
        for block in blocks("yaml", *PATH):
            self.write(block.splitlines()[0].removeprefix("# "), block)
        examples = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks("console", *PATH)), re.MULTILINE)
        self.assertGreater(len(examples), 15)
        environment = {"PATH": f"{self.folder}/bin:{os.environ['PATH']}"}
        options = {"cwd": self.folder, "env": environment, "capture_output": True, "text": True}
        for command, shown in examples:
            with self.subTest(command):
                result = subprocess.run(["sh", "-c", command], check=False, **options)
                # A slow machine adds progress to standard error.
                output = result.stdout or result.stderr
                self.assertRegex(WALL_TIME.sub("", output), rf"\A{pattern(shown)}\Z")
