"""Measures how many seeds of a scenario of 10 nodes and 5 minutes are explored in a second on one core, at three loads.

Usage: explore.py SQUALL. Exits with 1 if the target is missed with any of them.
"""

import statistics
import sys
import tempfile
from pathlib import Path

from cost import measure

SCENARIO: Path = Path(__file__).with_name("explore.yaml")
PERIODS: tuple[str, ...] = ("30s", "10s", "2s")
SEEDS: int = 1000
ROUNDS: int = 5
LEAST_RATE: int = 200


def rate(squall: str, out: str, period: str) -> float:
    options = ["--set", f"period={period}", "--seeds", str(SEEDS), "--jobs", "1", "--out", out]
    rates = sorted(SEEDS / measure([squall, "explore", str(SCENARIO), *options]).cpu_seconds for _ in range(ROUNDS))
    median = statistics.median(rates)
    print(f"A message every {period}: {median:.0f} seeds in a CPU second, from {rates[0]:.0f} to {rates[-1]:.0f}")
    return median


def main(squall: str, out: str) -> bool:
    rates = [rate(squall, out, period) for period in PERIODS]
    print(f"  {sum(rate >= LEAST_RATE for rate in rates)} of {len(rates)} meet the target of {LEAST_RATE}")
    return min(rates) >= LEAST_RATE


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(0 if main(sys.argv[1], folder) else 1)
