"""Measures how the fan-out grows with its clients and its length, and a presence channel with its members.

Usage: scale.py SQUALL [EARLIER]. EARLIER is the program of release 0.1.0, against which presence is judged.
Exits with 1 if a target is missed.
"""

import statistics
import sys
import tempfile
from pathlib import Path

from cost import FANOUT, judge, measure, run, spread
from counts import count

PRESENCE: Path = Path(__file__).with_name("presence.yaml")
MEMBERS: int = 5000


def million(squall: str, out: str) -> list[bool]:
    print("1,000,000 clients, 10 messages")
    cost = measure(run(squall, FANOUT, out, clients=1_000_000, messages=10))
    print(f"  {cost.cpu_seconds:.1f} CPU seconds")
    return [judge(f"peak {cost.peak_mebibytes:,.0f} MiB", cost.peak_mebibytes <= 2048, "2,048")]


def growth(squall: str, out: str) -> list[bool]:
    print("From 10,000 to 100,000 clients, 10 messages: growth for each delivery")
    small, large = (run(squall, FANOUT, out, clients=clients, messages=10) for clients in (10_000, 100_000))
    rounds = [(measure(small), measure(large)) for _ in range(5)]
    times = [more.cpu_seconds / few.cpu_seconds / 10 for few, more in rounds]
    peak = max(more.peak_mebibytes for _, more in rounds)
    instructions = count(large).instructions / count(small).instructions / 10
    return [
        judge(f"instructions {instructions:.2f}", instructions <= 1.1, "1.1"),
        judge(f"CPU time {spread(times, 2)}", statistics.median(times) <= 2, "2"),
        judge(f"peak of the larger {peak:.0f} MiB", peak <= 500, "500"),
    ]


def length(squall: str, out: str) -> list[bool]:
    print("2,000 clients, 50 and 500 messages")
    short, long = (measure(run(squall, FANOUT, out, messages=messages)).peak_mebibytes for messages in (50, 500))
    # A child's peak is never less than this process's own, which is why this comes first.
    if measure(["true"]).peak_mebibytes >= short:
        sys.exit("the peaks are hidden by that of Python")
    return [judge(f"peaks {short:.1f} and {long:.1f} MiB", long <= 1.1 * short, "within 10%")]


def presence(squall: str, out: str, earlier: str | None = None) -> list[bool]:
    print(f"{MEMBERS:,} members join one channel")
    cost = measure(run(squall, PRESENCE, out, members=MEMBERS))
    each = cost.cpu_seconds * 1e6 / (MEMBERS * (MEMBERS - 1) / 2)
    print(f"  {each:.2f} µs for each member_added, peak {cost.peak_mebibytes:,.0f} MiB")
    if not earlier:
        return []
    ratio = cost.cpu_seconds / measure(run(earlier, PRESENCE, f"{out}/earlier", members=MEMBERS)).cpu_seconds
    return [judge(f"{ratio:.2f} times the earlier program's time", ratio <= 0.5, "0.5")]


if __name__ == "__main__":
    if not 2 <= len(sys.argv) <= 3:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        results = [result for part in (length, million, growth) for result in part(sys.argv[1], folder)]
        results += presence(sys.argv[1], folder, *sys.argv[2:])
    sys.exit(0 if all(results) else 1)
