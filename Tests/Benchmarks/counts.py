"""What a whole process does, as callgrind counts it. Unlike time, that is nearly the same on every run."""

import re
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass, fields
from pathlib import Path


@dataclass(frozen=True)
class Counts:
    instructions: float
    events: float
    allocations: float
    retains_and_releases: float

    def __sub__(self, other: "Counts") -> "Counts":
        return Counts(*(getattr(self, field.name) - getattr(other, field.name) for field in fields(self)))

    def __truediv__(self, divisor: float) -> "Counts":
        return Counts(*(getattr(self, field.name) / divisor for field in fields(self)))

    def __str__(self) -> str:
        return (
            f"{self.instructions:,.0f} instructions, {self.events:.2f} events, {self.allocations:.3f} allocations, "
            f"{self.retains_and_releases:.0f} retains and releases"
        )


def without_debug_information(program: str, folder: str) -> str:
    """Debian 12's valgrind cannot read Swift's."""
    copy = str(Path(folder) / "squall")
    subprocess.run(["strip", "--strip-debug", "-o", copy, program], check=True)
    return copy


def count(command: list[str]) -> Counts:
    with tempfile.TemporaryDirectory() as folder:
        profile = Path(folder) / "profile"
        tool = ["valgrind", "--tool=callgrind", "--compress-strings=no", f"--callgrind-out-file={profile}"]
        program = without_debug_information(command[0], folder)
        subprocess.run([*tool, program, *command[1:]], check=True, capture_output=True)
        text = profile.read_text()
    calls: Counter[str] = Counter()
    for name, times in re.findall(r"^cfn=(.*)\ncalls=(\d+)", text, re.MULTILINE):
        calls[name] += int(times)

    def calls_of(pattern: str) -> int:
        total = sum(times for name, times in calls.items() if re.match(pattern, name))
        if total == 0:
            raise LookupError(f"the profile has no function like {pattern}")
        return total

    return Counts(
        instructions=int(re.findall(r"^summary: (\d+)", text, re.MULTILINE)[0]),
        events=calls_of(r".*TimingWheelV6insert"),
        allocations=calls_of(r"(malloc|calloc|realloc|posix_memalign)\b"),
        retains_and_releases=calls_of(r"swift_(retain|release)(_n)?\b"),
    )
