"""Measures 200 Convertigo devices that pull 1,000 documents each, and ten times as many.

Usage: sync.py SQUALL. Exits with 1 if a target is missed.
"""

import statistics
import sys
import tempfile
from pathlib import Path

from cost import Cost, measure

SCENARIO: Path = Path(__file__).with_name("sync.yaml")
SIZES: tuple[int, int] = (1_000, 10_000)
ROUNDS: int = 3
MOST_SECONDS: int = 10
MOST_MEBIBYTES: int = 2048
MOST_GROWTH: int = 13


def main(squall: str, out: str) -> bool:
    def cost(documents: int) -> Cost:
        return measure([squall, "run", str(SCENARIO), "--set", f"documents={documents}", "--out", out])

    rounds = [[cost(size) for size in SIZES] for _ in range(ROUNDS)]
    times = [statistics.median(costs[index].cpu_seconds for costs in rounds) for index in (0, 1)]
    peaks = [max(costs[index].peak_mebibytes for costs in rounds) for index in (0, 1)]
    for size, time, peak in zip(SIZES, times, peaks):
        print(f"200 devices, {size:,} documents each: median {time:.2f} CPU seconds, peak {peak:.0f} MiB")
    print(f"  targets for the first: under {MOST_SECONDS} s and {MOST_MEBIBYTES} MiB")
    print(f"  the second takes {times[1] / times[0]:.1f} times as long (target: at most {MOST_GROWTH})")
    return times[0] < MOST_SECONDS and peaks[0] < MOST_MEBIBYTES and times[1] <= MOST_GROWTH * times[0]


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(0 if main(sys.argv[1], folder) else 1)
