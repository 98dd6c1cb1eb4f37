"""Compares Squall's fan-out with ns-3's, whole process against whole process.

Usage: fanout.py SQUALL NS3_FANOUT. Exits with 1 if a target is missed.
"""

import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from cost import FANOUT, judge, measure, run, spread

JITTER: Path = Path(__file__).with_name("jitter.yaml")


def compare(title: str, theirs: list[str], ours: Callable[[], float], rounds: int, least: int) -> bool:
    """`ours` gives the CPU time that Squall takes for as many deliveries as `theirs` makes."""
    print(f"{title}: CPU seconds, in alternation")
    ratios: list[float] = []
    for _ in range(rounds):
        slow, quick = measure(theirs).cpu_seconds, ours()
        ratios.append(slow / quick)
        print(f"  ns-3 {slow:.2f}  Squall {quick:.3f}", flush=True)
    return judge(f"ratio {spread(ratios)}", statistics.median(ratios) >= least, f"{least}")


def main(squall: str, ns3: str, out: str) -> bool:
    def mean(runs: int, messages: int) -> Callable[[], float]:
        # A run of ns-3 averages over seconds of the machine's noise, so a round of Squall should too.
        command = run(squall, FANOUT, out, messages=messages)
        return lambda: statistics.mean(measure(command).cpu_seconds for _ in range(runs))

    def jittered() -> float:
        return measure(run(squall, JITTER, out, clients=100_000)).cpu_seconds / 50

    results = [
        compare("2,000 clients, 50 messages", [ns3, "2000", "50"], mean(30, 50), rounds=5, least=75),
        compare("2,000 clients, 500 messages", [ns3, "2000", "500"], mean(10, 500), rounds=3, least=150),
        compare("100,000 clients with jitter, a fiftieth of the run", [ns3, "2000", "50"], jittered, rounds=3, least=50),
    ]
    return all(results)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(0 if main(sys.argv[1], sys.argv[2], folder) else 1)
