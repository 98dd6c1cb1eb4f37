"""Measures how many seeds of a scenario of 10 nodes and 5 minutes are explored in a second on one core.

Usage: explore.py SQUALL. Exits with 1 if the target is missed.
"""

import statistics
import sys
import tempfile
from pathlib import Path

from cost import measure

SCENARIO: Path = Path(__file__).with_name("explore.yaml")
SEEDS: int = 2000
ROUNDS: int = 5
LEAST_RATE: int = 200


def main(squall: str, out: str) -> bool:
    command = [squall, "explore", str(SCENARIO), "--seeds", str(SEEDS), "--jobs", "1", "--out", out]
    rates = sorted(SEEDS / measure(command).cpu_seconds for _ in range(ROUNDS))
    median = statistics.median(rates)
    print(f"{median:.0f} seeds in a CPU second, from {rates[0]:.0f} to {rates[-1]:.0f} (target: {LEAST_RATE})")
    return median >= LEAST_RATE


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(0 if main(sys.argv[1], folder) else 1)
