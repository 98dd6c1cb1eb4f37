"""Measures what --pcap adds to the fan-out, against writing as many bytes to a file.

Usage: capture.py SQUALL. Exits with 1 if the target is missed.
"""

import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from cost import FANOUT, judge, measure, run, spread

ROUNDS: int = 9


def main(squall: str, folder: Path) -> bool:
    plain, capturing = (run(squall, FANOUT, str(folder), *options, messages=500) for options in ([], ["--pcap"]))
    measure(capturing)
    size = next(folder.glob("*/capture.pcap")).stat().st_size
    zeros = ["dd", "if=/dev/zero", f"of={folder}/zeros", "bs=1M", f"count={size}", "iflag=count_bytes"]

    def seconds(command: list[str]) -> float:
        # In a virtual machine, pages that have lain free cost several times more, so each run gets some just freed.
        measure(zeros)
        # Replacing a large file would count the freeing of its pages too.
        shutil.rmtree(folder)
        folder.mkdir()
        return measure(command).cpu_seconds

    added: list[float] = []
    writing: list[float] = []
    for _ in range(ROUNDS):
        without = seconds(plain)
        added.append(seconds(capturing) - without)
        writing.append(seconds(zeros))
    print(f"2,000 clients, 500 messages, {size / 1e6:.0f} MB: CPU seconds, in alternation")
    print(f"  --pcap adds {spread(added, 2)}; dd takes {spread(writing, 2)}")
    ratios = [ours / theirs for ours, theirs in zip(added, writing)]
    return judge(f"ratio {spread(ratios)}", statistics.median(ratios) <= 2, "2")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as temporary:
        sys.exit(0 if main(sys.argv[1], Path(temporary)) else 1)
