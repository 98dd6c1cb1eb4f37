"""Measures `squall check` against tshark with the dissectors, on a capture of 200 MB, and its memory on a tenth of that.

Usage: check.py SQUALL. Exits with 1 if a target is missed.
"""

import os
import statistics
import sys
import tempfile
from pathlib import Path

from cost import Cost, measure

SCENARIO: Path = Path(__file__).with_name("check.yaml")
SECONDS: tuple[int, int] = (95, 950)
ROUNDS: int = 5
LEAST_RATIO: int = 5
MOST_GROWTH: float = 1.5


def main(squall: str, out: str) -> bool:
    capture = f"{out}/check/capture.pcap"
    measure([squall, "wireshark", "--dir", out])
    os.environ["WIRESHARK_CONFIG_DIR"] = out
    costs: list[Cost] = []
    for seconds in SECONDS:
        measure([squall, "run", str(SCENARIO), "--set", f"duration={seconds}s", "--pcap", "--out", out])
        rounds = [measure([squall, "check", capture, "--protocol", "eventflit", "--out", out]) for _ in range(ROUNDS)]
        cost = Cost(statistics.median(cost.cpu_seconds for cost in rounds), max(cost.peak_mebibytes for cost in rounds))
        print(
            f"check, {Path(capture).stat().st_size / 1e6:.0f} MB: {cost.cpu_seconds:.2f} CPU seconds, peak {cost.peak_mebibytes:.0f} MiB"
        )
        costs.append(cost)
    # The filter is one that fails unless the dissectors are loaded.
    tshark = measure(["tshark", "-n", "-r", capture, "-Y", "eventflit.invalid"])
    ratio, growth = tshark.cpu_seconds / costs[1].cpu_seconds, costs[1].peak_mebibytes / costs[0].peak_mebibytes
    print(f"tshark: {tshark.cpu_seconds:.1f} CPU seconds, peak {tshark.peak_mebibytes:.0f} MiB")
    print(f"  check is {ratio:.0f} times as fast (target: {LEAST_RATIO})")
    print(f"  ten times the file takes {growth:.2f} times the memory (target: at most {MOST_GROWTH})")
    return ratio >= LEAST_RATIO and growth <= MOST_GROWTH


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(0 if main(sys.argv[1], folder) else 1)
