"""Compares Squall's fan-out with ns-3's, whole process against whole process, and measures a large run's memory.

Usage: fanout.py SQUALL NS3_FANOUT. Exits with 1 if a target is missed.
"""

import statistics
import sys
import tempfile
from pathlib import Path

from cost import Cost, measure

SCENARIO: Path = Path(__file__).resolve().parent.parent / "Acceptance" / "fanout.yaml"
ROUNDS: int = 5
# A run of ns-3 averages over seconds of the machine's noise, so a round of Squall should too.
SQUALL_RUNS_PER_ROUND: int = 30
LEAST_RATIO: int = 30
MOST_MEBIBYTES: int = 500


def main(squall: str, ns3: str, out: str) -> bool:
    def fan_out(clients: int, messages: int) -> Cost:
        settings = ["--set", f"clients={clients}", "--set", f"messages={messages}"]
        return measure([squall, "run", str(SCENARIO), "--out", out, *settings])

    print("2,000 clients, 50 messages: CPU seconds, in alternation")
    ratios: list[float] = []
    for _ in range(ROUNDS):
        theirs = measure([ns3, "2000", "50"]).cpu_seconds
        ours = statistics.mean(fan_out(2000, 50).cpu_seconds for _ in range(SQUALL_RUNS_PER_ROUND))
        ratios.append(theirs / ours)
        print(f"  ns-3 {theirs:.2f}  Squall {ours:.3f}  ratio {ratios[-1]:.1f}", flush=True)
    ratio = statistics.median(ratios)
    print(f"  median ratio {ratio:.1f}, from {min(ratios):.1f} to {max(ratios):.1f} (target: {LEAST_RATIO} or more)")

    large = fan_out(100_000, 10)
    print("100,000 clients, 10 messages")
    print(f"  {large.cpu_seconds:.1f} CPU seconds, peak {large.peak_mebibytes:.0f} MiB (target: {MOST_MEBIBYTES} or less)")
    return ratio >= LEAST_RATIO and large.peak_mebibytes <= MOST_MEBIBYTES


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(0 if main(sys.argv[1], sys.argv[2], folder) else 1)
