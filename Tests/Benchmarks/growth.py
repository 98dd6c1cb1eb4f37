"""Times every feature at a small size and at ten times that, and runs that fail against the same runs passing.

Usage: growth.py SQUALL STEER [ROW...], where a ROW is a name or a pattern such as 'library-*'. Exits with 1 if a target
is missed.

Each scenario in Growth/ is a row, whose work is proportional to its parameter N. So is each template in
Growth/Repeated/, once every line that holds <i> has been written N times. Those in Growth/Failing/ fail with `wrong=1`.
"""

import re
import shutil
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

import served
from cost import judge, measure, run

FOLDER: Path = Path(__file__).with_name("Growth")
SMALL: Path = FOLDER / "Commands/small.yaml"
MOST_GROWTH: float = 14
MOST_FOR_FAILING: float = 2.5
ROUNDS: int = 3
# The small size of each workload of Steer/Growth.swift.
LIBRARY: dict[str, int] = {
    "single-nodes": 400, "callbacks": 900, "calls": 2000, "steps": 600, "runs": 3000, "polls": 500, "blocks": 2000,
    "faults": 500,
}


@dataclass(frozen=True)
class Row:
    """Compares the CPU seconds of a workload at two values of its one parameter."""

    name: str
    seconds: Callable[[int], float]
    values: tuple[int, int]
    most: float

    def is_met(self) -> bool:
        """A busy machine only ever adds time, so a row that misses is measured again, and the least times count."""
        least = [float("inf")] * 2
        for _ in range(ROUNDS):
            least = [min(before, self.seconds(value)) for before, value in zip(least, self.values)]
            if least[1] / least[0] <= self.most:
                break
        ratio = least[1] / least[0]
        figure = f"{self.name:<34} {least[0]:6.3f} s, then {least[1]:6.3f} s: {ratio:5.1f} times"
        return judge(figure, ratio <= self.most, f"at most {self.most}")


def growing(name: str, size: int, seconds: Callable[[int], float]) -> Row:
    return Row(name, seconds, (size, 10 * size), MOST_GROWTH)


def small_size(scenario: Path) -> int:
    return int(re.search(r"\bN: (\d+)", scenario.read_text())[1])


class Commands:
    """Each method prepares an input of some size, and returns the CPU seconds of one command on it."""

    def __init__(self, squall: str, folder: Path) -> None:
        self.squall = squall
        self.folder = folder

    def fresh(self, name: str) -> str:
        """An earlier result would be work for the command, which removes it."""
        shutil.rmtree(self.folder / name, ignore_errors=True)
        return str(self.folder / name)

    def seconds(self, *words: str | int | Path, out: str = "out") -> float:
        return measure([self.squall, *map(str, words), "--out", self.fresh(out)]).cpu_seconds

    def written(self, scenario: Path, size: int) -> Path:
        if scenario.suffix != ".template":
            return scenario
        lines = scenario.read_text().splitlines(keepends=True)
        copies = (line.replace("<i>", str(i)) for line in lines for i in range(size if "<i>" in line else 1))
        path = self.folder / f"{scenario.stem}.yaml"
        path.write_text("".join(copies))
        return path

    def suite(self, size: int) -> Path:
        folder = Path(self.fresh("suite"))
        folder.mkdir()
        for number in range(size):
            shutil.copy(SMALL, folder / f"small-{number}.yaml")
        return folder

    def run(self, scenario: Path, size: int, options: tuple[str, ...] = ()) -> float:
        return self.seconds("run", self.written(scenario, size), f"--set=N={size}", *options)

    def fail(self, scenario: Path, wrong: int) -> float:
        if scenario.suffix == ".template":
            scenario = self.written(scenario, small_size(scenario))
        return measure(run(self.squall, scenario, self.fresh("out"), wrong=wrong), status=wrong).cpu_seconds

    def validate(self, scenario: Path, size: int) -> float:
        return measure([self.squall, "validate", str(self.written(scenario, size)), f"--set=N={size}"]).cpu_seconds

    def story(self, scenario: Path, size: int) -> float:
        return self.seconds("story", scenario, f"--set=N={size}")

    def check(self, scenario: Path, size: int) -> float:
        self.seconds("run", scenario, f"--set=N={size}", "--pcap", out="made")
        return self.seconds("check", self.folder / "made" / scenario.stem / "capture.pcap", "--protocol=eventflit")

    def run_suite(self, size: int) -> float:
        return self.seconds("run", self.suite(size))

    def sweep_points(self, size: int) -> float:
        return self.seconds("sweep", SMALL, f"--vary=v.link.latency=1ms..{size}ms:1ms", "--seeds=2")

    def sweep_seeds(self, size: int) -> float:
        return self.seconds("sweep", SMALL, "--vary=clients=1,2", f"--seeds={size}")

    def explore(self, size: int) -> float:
        return self.seconds("explore", FOLDER.parents[2] / "Scenarios/Explore/eventflit.yaml", f"--seeds={size}")

    def compare(self, make: Callable[[int], float], size: int) -> float:
        make(size)
        made = shutil.move(self.folder / "out", self.fresh("made"))
        return self.seconds("compare", made, made)

    def merge(self, size: int) -> float:
        for shard in (1, 2):
            grid = f"--vary=v.link.latency=1ms..{size}ms:1ms"
            self.seconds("sweep", SMALL, grid, "--seeds=2", f"--shard={shard}/2", out=f"shard-{shard}")
        return self.seconds("merge", self.folder / "shard-1", self.folder / "shard-2")

    def serve(self, connections: int, pings: int) -> float:
        return served.seconds(self.squall, self.fresh("out"), connections, pings)


def scenario_rows(commands: Commands) -> list[Row]:
    files = sorted(FOLDER.glob("*.yaml")) + sorted(FOLDER.glob("Repeated/*.template"))
    return [growing(file.stem, small_size(file), partial(commands.run, file)) for file in files]


def command_rows(commands: Commands) -> list[Row]:
    rows: list[Row] = []
    for name in ("clients", "messages"):
        file = FOLDER / f"{name}.yaml"
        size = small_size(file) // 2
        for option in ("trace", "pcap", "pcapng"):
            rows.append(growing(f"{option}-{name}", size, partial(commands.run, file, options=(f"--{option}",))))
        rows.append(growing(f"check-{name}", size, partial(commands.check, file)))
        rows.append(growing(f"story-{name}", size // 2, partial(commands.story, file)))
    for name in ("steps", "nodes"):
        file = FOLDER / f"Repeated/{name}.template"
        rows.append(growing(f"validate-{name}", small_size(file), partial(commands.validate, file)))
    program = FOLDER / "Commands/program.yaml"
    return [
        *rows,
        growing("program", small_size(program), partial(commands.run, program, options=("--allow-programs",))),
        growing("suite", 20, commands.run_suite),
        growing("sweep-points", 10, commands.sweep_points),
        growing("sweep-seeds", 50, commands.sweep_seeds),
        growing("explore-seeds", 50, commands.explore),
        growing("merge-points", 20, commands.merge),
        growing("compare-runs", 30, partial(commands.compare, commands.run_suite)),
        growing("compare-points", 20, partial(commands.compare, commands.sweep_points)),
        growing("serve-connections", 400, partial(commands.serve, pings=1)),
        growing("serve-messages", 3000, partial(commands.serve, 1)),
    ]


def library_rows(steer: str) -> list[Row]:
    def seconds(name: str, size: int) -> float:
        return measure([steer, "grow", name, str(size)]).cpu_seconds

    return [growing(f"library-{name}", size, partial(seconds, name)) for name, size in LIBRARY.items()]


def failing_rows(commands: Commands) -> list[Row]:
    files = sorted(FOLDER.glob("Failing/*"))
    return [Row(f"failing-{file.stem}", partial(commands.fail, file), (0, 1), MOST_FOR_FAILING) for file in files]


def main(commands: Commands, steer: str, patterns: list[str]) -> bool:
    rows = scenario_rows(commands) + command_rows(commands) + library_rows(steer) + failing_rows(commands)
    for pattern in patterns:
        if not any(fnmatch(row.name, pattern) for row in rows):
            sys.exit(f"no row is named {pattern}; there are {', '.join(row.name for row in rows)}")
    chosen = [row for row in rows if any(fnmatch(row.name, pattern) for pattern in patterns or ["*"])]
    missed = [row.name for row in chosen if not row.is_met()]
    print(f"{len(chosen) - len(missed)} of {len(chosen)} rows meet their targets")
    return not missed


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if main(Commands(sys.argv[1], Path(scratch)), sys.argv[2], sys.argv[3:]) else 1)
