"""Records what one delivery costs in each protocol, and in a fan-out that is under way.

Usage: deliveries.py SQUALL. Exits with 1 if a target is missed.
"""

import json
import sys
import tempfile
from pathlib import Path

from cost import FANOUT, judge, measure, run
from counts import Counts, count

HERE: Path = Path(__file__).resolve().parent
# Each with its scenario, its parameters, and the metric that counts its deliveries.
WORKLOADS: dict[str, tuple[Path, dict[str, int | str], str]] = {
    "Eventflit": (FANOUT, {}, "delivered"),
    "dataBridges": (HERE / "calls.yaml", {}, "calls.ok"),
    "MigratoryData, with loss and a crash": (HERE / "failover.yaml", {"subscribers": 6000, "loss": "1%"}, "delivered"),
    "Convertigo": (HERE / "sync.yaml", {}, "packets"),
    "Bridgefy": (FANOUT.with_name("bridgefy-crowd.yaml"), {}, "transmissions"),
}
# Half of what release 0.1.0 takes.
MOST_INSTRUCTIONS: dict[str, int] = {
    "dataBridges": 48_436, "MigratoryData, with loss and a crash": 8_480, "Convertigo": 52_415,
}


def marginal(squall: str, out: str) -> tuple[Counts, Counts]:
    """What one more delivery adds to a fan-out, and what one more client adds apart from its deliveries."""
    # Each has a folder of its own, since replacing an earlier result is work too. So is showing progress, on a slow day.
    runs = {
        (clients, messages): count(
            run(squall, FANOUT, f"{out}/{clients}-{messages}", "--quiet", clients=clients, messages=messages))
        for clients in (300, 500)
        for messages in (10, 60)
    }
    early, late = ((runs[500, messages] - runs[300, messages]) / 200 for messages in (10, 60))
    return (late - early) / 50, early - (late - early) / 5


def judge_instructions(each: Counts, most: int) -> bool:
    return judge(f"{each.instructions:,.0f} instructions", each.instructions <= most, f"{most:,}")


def main(squall: str, out: str) -> bool:
    verdicts: list[bool] = []
    for title, (scenario, parameters, metric) in WORKLOADS.items():
        command = run(squall, scenario, out, **parameters)
        cost = min((measure(command) for _ in range(3)), key=lambda cost: cost.cpu_seconds)
        number = json.loads((Path(out) / "report.json").read_text())["runs"][0]["metrics"][metric]
        print(f"{title}: {number:,} {metric}, peak {cost.peak_mebibytes:.0f} MiB")
        each = count(command) / number
        print(f"  each {cost.cpu_seconds * 1e6 / number:.2f} µs, {each}", flush=True)
        if title in MOST_INSTRUCTIONS:
            verdicts.append(judge_instructions(each, MOST_INSTRUCTIONS[title]))
    delivery, client = marginal(squall, out)
    print(f"Fan-out, one more client: {client}")
    verdicts.append(judge_instructions(client, 60_000))
    print("Fan-out, one more delivery:")
    verdicts.append(judge(str(delivery), abs(delivery.allocations) < 0.005, "no allocation"))
    verdicts.append(judge_instructions(delivery, 2_500))
    return all(verdicts)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(0 if main(sys.argv[1], folder) else 1)
