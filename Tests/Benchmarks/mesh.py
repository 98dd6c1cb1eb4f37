"""Measures a crowd of phones that flood messages, what the shared air adds, and how the cost grows with their number.

Usage: mesh.py SQUALL. Exits with 1 if a target is missed.
"""

import statistics
import sys
import tempfile
from pathlib import Path

from cost import Cost, judge, measure, metrics, run

CROWD: Path = Path(__file__).parents[1] / "Acceptance/bridgefy-crowd.yaml"
STROLLERS: Path = Path(__file__).with_name("strollers.yaml")
CHATTER: Path = Path(__file__).with_name("chatter.yaml")
STANDING: Path = Path(__file__).with_name("standing-crowd.yaml")
# A twentieth of what The ONE takes for the same crowd on an AMD EPYC at 2.4 GHz.
MOST_SECONDS: float = 0.67
MOST_GROWTH: int = 15
MOST_MEBIBYTES: int = 2048
MOST_GROWTH_OF_WORK: int = 13
MOST_FOR_SHARED_AIR: int = 3


def median(squall: str, runs: int, scenario: Path, **parameters: int | str) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        costs = [measure(run(squall, scenario, folder, **parameters)) for _ in range(runs)]
    return Cost(statistics.median(cost.cpu_seconds for cost in costs), max(cost.peak_mebibytes for cost in costs))


def seconds_per_transmission(squall: str, scenario: Path, phones: int, radio: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        command = run(squall, scenario, folder, phones=phones, columns=round(phones**0.5), radio=radio)
        return statistics.median(measure(command).cpu_seconds for _ in range(3)) / metrics(folder)["transmissions"]


def scaling(squall: str, scenario: Path, radio: str) -> bool:
    small, large = (seconds_per_transmission(squall, scenario, phones, radio) for phones in (1000, 10_000))
    figure = (
        f"{scenario.stem}, {radio}: {small * 1e6:.1f} us a transmission among 1,000 phones; "
        f"ten times the work costs {10 * large / small:.1f} times"
    )
    return judge(figure, 10 * large / small <= MOST_GROWTH_OF_WORK, f"at most {MOST_GROWTH_OF_WORK} times")


def shared_air(squall: str) -> bool:
    shared = median(squall, 3, CROWD, **{"world.radio": "ble"})
    clear = median(squall, 3, CROWD, **{"world.radio": "ble", "world.air.collisions": "false", "world.air.fading": "0dB"})
    ratio = shared.cpu_seconds / clear.cpu_seconds
    figure = f"Bluetooth LE: {shared.cpu_seconds:.1f} CPU seconds with shared air, {clear.cpu_seconds:.1f} without: {ratio:.2f} times"
    return judge(figure, ratio <= MOST_FOR_SHARED_AIR, f"at most {MOST_FOR_SHARED_AIR} times")


def main(squall: str) -> bool:
    crowd = median(squall, 9, CROWD)
    print(f"1,000 phones and 59 messages: {crowd.cpu_seconds:.2f} CPU seconds (target: at most {MOST_SECONDS})")
    print(f"  peak {crowd.peak_mebibytes:.0f} MiB")
    verdicts = [shared_air(squall)]
    verdicts += [scaling(squall, *case) for case in [(CHATTER, "ideal"), (CHATTER, "ble"), (STANDING, "ble")]]
    print(f"No messages (target: at most {MOST_GROWTH} times the last, and {MOST_MEBIBYTES} MiB)")
    is_met, last = crowd.cpu_seconds <= MOST_SECONDS, None
    for phones, runs in [(1000, 15), (10_000, 5), (100_000, 3)]:
        cost = median(squall, runs, STROLLERS, phones=phones, side=round((4000 * phones) ** 0.5))
        growth = cost.cpu_seconds / last.cpu_seconds if last else 1
        print(f"  {phones:,} phones: {cost.cpu_seconds:.2f} CPU seconds, {growth:.1f} times, {cost.peak_mebibytes:.0f} MiB")
        is_met, last = is_met and growth <= MOST_GROWTH and cost.peak_mebibytes <= MOST_MEBIBYTES, cost
    return is_met and all(verdicts)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.exit(0 if main(sys.argv[1]) else 1)
