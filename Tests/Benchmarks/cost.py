"""What a whole process costs, and whether that meets a target."""

import json
import os
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

FANOUT: Path = Path(__file__).resolve().parents[1] / "Acceptance/fanout.yaml"


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float
    peak_mebibytes: float


def measure(command: list[str], status: int = 0) -> Cost:
    """Each program exits with `status` only if all of its work was done."""
    return await_cost(subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL), status)


def await_cost(process: subprocess.Popen[bytes], status: int = 0) -> Cost:
    _, ending, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(ending)
    if process.returncode != status:
        sys.exit(f"{' '.join(process.args)} exited with {process.returncode}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def run(squall: str, scenario: Path, out: str, *options: str, **parameters: int | str) -> list[str]:
    settings = [word for name, value in parameters.items() for word in ["--set", f"{name}={value}"]]
    return [squall, "run", str(scenario), "--out", out, *options, *settings]


def metrics(out: str | Path) -> dict[str, float]:
    """Those of the one run whose report is in this folder."""
    return json.loads(Path(out, "report.json").read_text())["runs"][0]["metrics"]


def spread(values: list[float], digits: int = 1) -> str:
    return f"{statistics.median(values):,.{digits}f}, from {min(values):,.{digits}f} to {max(values):,.{digits}f}"


def judge(figure: str, is_met: bool, target: str) -> bool:
    print(f"  {figure} (target: {target}; {'met' if is_met else 'MISSED'})", flush=True)
    return is_met
