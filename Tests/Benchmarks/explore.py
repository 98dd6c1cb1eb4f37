"""Measures how many seeds of each file of Scenarios/Explore one worker explores in a second of CPU time.

Usage: explore.py SQUALL [EARLIER [FOLDER]]. EARLIER is the program of release 0.1.0, and FOLDER its own
Scenarios/Explore. With it, this exits with 1 unless SQUALL explores each file twice as fast.
"""

import statistics
import sys
import tempfile
from pathlib import Path

from cost import judge, measure, spread

SCENARIOS: Path = Path(__file__).resolve().parents[2] / "Scenarios/Explore"
SEEDS: int = 500
ROUNDS: int = 5
LEAST_RATIO: int = 2


def rate(squall: str, scenario: Path, out: str) -> float:
    """The time is that of the command and of all its workers."""
    command = [squall, "explore", str(scenario), "--seeds", str(SEEDS), "--jobs", "1", "--out", out]
    return SEEDS / measure(command).cpu_seconds


def compare(name: str, squall: str, earlier: str | None, earlier_scenarios: Path, out: str) -> bool:
    rates: list[float] = []
    earlier_rates: list[float] = []
    for _ in range(ROUNDS):
        rates.append(rate(squall, SCENARIOS / name, f"{out}/now"))
        if earlier:
            earlier_rates.append(rate(earlier, earlier_scenarios / name, f"{out}/earlier"))
    print(f"{name}: seeds in a CPU second: {spread(rates, 0)}", flush=True)
    if not earlier:
        return True
    print(f"  the earlier program, in alternation: {spread(earlier_rates, 0)}")
    ratios = [ours / theirs for ours, theirs in zip(rates, earlier_rates)]
    return judge(f"ratio {spread(ratios, 2)}", statistics.median(ratios) >= LEAST_RATIO, str(LEAST_RATIO))


def main(out: str, squall: str, earlier: str | None = None, folder: str | Path = SCENARIOS) -> bool:
    names = sorted(path.name for path in SCENARIOS.glob("*.yaml"))
    verdicts = [compare(name, squall, earlier, Path(folder), out) for name in names]
    return all(verdicts)


if __name__ == "__main__":
    if not 2 <= len(sys.argv) <= 4:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as temporary:
        sys.exit(0 if main(temporary, *sys.argv[1:]) else 1)
