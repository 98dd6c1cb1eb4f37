"""Measures Pysher in virtual time: a long run, exploring, and many processes.

Usage: programs.py SQUALL BIN, where BIN holds a python3 that has Pysher. Exits with 1 if a target is missed.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from cost import judge, run, spread

SCENARIO: Path = Path(__file__).with_name("programs.yaml")
ROUNDS: int = 5
SEEDS: int = 30


def seconds(command: list[str], statuses: tuple[int, ...] = (0,)) -> list[float]:
    """The kernel does not add a program's CPU time to Squall's, so this is the time on the clock, on one core."""
    times: list[float] = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        result = subprocess.run([*command, "--allow-programs"], capture_output=True, text=True, check=False)
        times.append(time.perf_counter() - start)
        if result.returncode not in statuses:
            sys.exit(result.stdout + result.stderr)
    return times


def main(squall: str, out: str) -> bool:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    one, forty = (seconds(run(squall, SCENARIO, out, apps=count)) for count in (1, 40))
    # Pysher has faults, which are not what is measured here.
    search = [squall, "explore", str(SCENARIO), "--set=duration=1m", f"--seeds={SEEDS}", "--jobs=1", "--shrink=0s"]
    rates = [SEEDS / each for each in seconds([*search, "--out", out], statuses=(0, 1))]
    growth = statistics.median(forty) / statistics.median(one)
    return all([
        judge(f"Ten simulated minutes take {spread(one, 2)} s", statistics.median(one) <= 1, "1 s"),
        judge(f"Seeds of one minute in a second: {spread(rates)}", statistics.median(rates) >= 3, "3"),
        judge(f"Forty programs cost {growth:.0f} times one", growth <= 50, "50"),
    ])


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    os.environ["PATH"] = f"{Path(sys.argv[2]).absolute()}:{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(0 if main(sys.argv[1], folder) else 1)
