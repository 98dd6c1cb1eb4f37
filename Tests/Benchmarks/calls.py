"""Measures 10,000 dataBridges clients that log in and make 10 calls each.

Usage: calls.py SQUALL. Exits with 1 if the target is missed.
"""

import statistics
import sys
import tempfile
from pathlib import Path

from cost import measure

SCENARIO: Path = Path(__file__).with_name("calls.yaml")
ROUNDS: int = 9
MOST_SECONDS: int = 3


def main(squall: str, out: str) -> bool:
    costs = [measure([squall, "run", str(SCENARIO), "--out", out]) for _ in range(ROUNDS)]
    times = [cost.cpu_seconds for cost in costs]
    median = statistics.median(times)
    print("10,000 clients, 10 calls each")
    print(f"  median {median:.2f} CPU seconds, from {min(times):.2f} to {max(times):.2f} (target: under {MOST_SECONDS})")
    print(f"  peak {max(cost.peak_mebibytes for cost in costs):.0f} MiB")
    return median < MOST_SECONDS


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(0 if main(sys.argv[1], folder) else 1)
