"""Calibrates two real servers at light loads, and compares what Squall then predicts with what they do at heavy ones.

Usage: calibrate.py SQUALL [node|python], run by a Python that has websockets. It goes by the wall clock, and needs two
idle cores. Exits with 1 if a target is missed.
"""

import contextlib
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from cost import judge


@dataclass(frozen=True)
class Server:
    command: tuple[str | Path, ...]
    # Events in a second while it is calibrated.
    light_rate: int


SCENARIO: Path = Path(__file__).with_name("calibrate.yaml")
PROGRAMS: Path = Path(__file__).resolve().parents[1] / "Programs"
SERVERS: dict[str, Server] = {
    "node": Server(("node", PROGRAMS / "busy-server.js", "16000", "2000"), 35),
    "python": Server((sys.executable, PROGRAMS / "busy_server.py", "20000", "3000"), 20),
}
# A server that shared Squall's core would hold it up.
CORES: set[int] = os.sched_getaffinity(0)
# The predictions are for other arrivals than the calibration saw, and for its largest audience.
CALIBRATION: tuple[str, ...] = ("--vary", "viewers=2,8", "--seed", "1")
PREDICTION: tuple[str, ...] = ("--set", "viewers=8", "--seed", "2")


@contextlib.contextmanager
def running(server: Server) -> Iterator[list[str]]:
    """Yields the options that put it in the hub's place."""
    environment = os.environ | {"NODE_PATH": "/usr/share/nodejs"}
    with subprocess.Popen(server.command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            os.sched_setaffinity(process.pid, {min(CORES)})
            yield ["--target", f"hub=127.0.0.1:{int(process.stdout.readline())}"]
        finally:
            process.kill()


def calibrate(squall: str, server: Server, target: list[str]) -> list[str]:
    """Returns the options that give the simulated hub what was printed."""
    command = [squall, "calibrate", SCENARIO, *target, *CALIBRATION, "--set", f"rate={server.light_rate}"]
    printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False).stdout
    print(printed, flush=True)
    blocks = re.findall(r"^    (cpu|link): \{(.*)\}$", printed, re.MULTILINE)
    if not blocks:
        sys.exit("the calibration failed")
    return [f"--set=hub.{block}.{key.replace(': ', '=')}" for block, keys in blocks for key in keys.split(", ")]


def sweep(squall: str, *options: str) -> dict:
    with tempfile.TemporaryDirectory() as out:
        command = [squall, "sweep", SCENARIO, *PREDICTION, "--seeds", "1", *options, "--out", out]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=False)
        return json.loads(Path(out, "report.json").read_text())["sweep"]


def saturation(squall: str, rates: range, hub: list[str]) -> float:
    [limit] = sweep(squall, *hub, "--search", f"rate={rates[0]}..{rates[-1]}:{rates.step}")["search"]
    if not (limit["last_passing"] and limit["fails_after"]):
        sys.exit(f"the server does not saturate between {rates[0]} and {rates[-1]} events a second")
    return limit["last_passing"]["number"]


def median_latency(squall: str, rate: int, hub: list[str]) -> float:
    [point] = sweep(squall, *hub, "--set", f"rate={rate}", "--set", "length=20s")["points"]
    return point["metrics"]["latency.p50"]["mean"] * 1000


def compare(figure: str, predicted: float, real: float, tolerance: float) -> bool:
    error = predicted / real - 1
    text = f"{figure}: {predicted:.1f} predicted and {real:.1f} measured, {error:+.0%}"
    return judge(text, abs(error) <= tolerance, f"within {tolerance:.0%}")


def measure(squall: str, server: Server) -> bool:
    with running(server) as real:
        model = calibrate(squall, server, real)
        predicted = saturation(squall, range(server.light_rate, 10 * server.light_rate), model)
        # Far beyond its limit, a server would still be busy with one run during the next.
        limit = saturation(squall, range(round(0.4 * predicted), round(2 * predicted), 2), real)
        latencies = [median_latency(squall, round(0.7 * limit), hub) for hub in (model, real)]
    share = server.light_rate / limit
    return all([
        judge(f"Calibrated at {share:.0%} of its capacity", share < 0.5, "under 50%"),
        compare("Saturation, in events a second", predicted, limit, 0.25),
        compare("Median latency at 70% of that, in ms", *latencies, 0.3),
    ])


def main(squall: str, names: list[str]) -> bool:
    os.sched_setaffinity(0, {max(CORES)})
    results: list[bool] = []
    for name in names:
        print(f"The server in {name}", flush=True)
        results.append(measure(squall, SERVERS[name]))
    return all(results)


if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(SERVERS):
        sys.exit(__doc__)
    sys.exit(0 if main(sys.argv[1], sys.argv[2:] or list(SERVERS)) else 1)
