"""Shows that what a program does in virtual time, it also does by the wall clock.

Each finding in Adapters/Findings, and the client suite with two SDKs, is run in virtual time. It is then served in real
time to the same adapter, which runs as an ordinary process. All run at once, for as long as the longest lasts.

Usage: findings.py SQUALL BIN BRIDGES_BIN, where the two folders hold a python3 with the Pusher SDKs and one with the
dataBridges library. Exits with 1 if the verdicts differ.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from cost import judge

PROJECT: Path = Path(__file__).resolve().parents[2]
SUITE: Path = PROJECT / "Scenarios/Conformance/Eventflit/Client/client.yaml"
LEAST_SPEEDUP: int = 20


@dataclass(frozen=True)
class Trial:
    name: str
    scenario: dict[str, Any]
    adapter: Path
    python: Path


def trials(pusher: Path, bridges: Path) -> list[Trial]:
    found: list[Trial] = []
    for file in sorted(PROJECT.glob("Adapters/Findings/*.yaml")):
        scenario = yaml.safe_load(file.read_text())
        adapter = (file.parent / scenario["nodes"]["app"].pop("program")[1]).resolve()
        scenario["nodes"]["app"] |= {"real": True, "count": 1}
        found.append(Trial(file.stem, scenario, adapter, bridges if scenario["protocol"] == "databridges" else pusher))
    suite = yaml.safe_load(SUITE.read_text().replace("$channel", "conformance").replace("$presence", "presence-conformance"))
    suite["params"] = {name: value for name, value in suite["params"].items() if name not in ("channel", "presence")}
    suite["params"]["dialect"] = "pusher"
    return found + [Trial(f"suite-{sdk}", suite, PROJECT / f"Adapters/{sdk}_client.py", pusher) for sdk in ("pysher", "sockudo")]


def verdicts(out: str) -> set[str]:
    run = json.loads(Path(out, "report.json").read_text())["runs"][0]
    failed = {each["expected"] for each in run["expectations"] if not each["passed"]}
    return failed | {rule["id"] for rule in run["rules"] if rule["real"]["verdict"] == "broken"}


def in_virtual_time(squall: str, trial: Trial, file: str, out: str) -> None:
    command = [squall, "run", file, "--program", f"app={trial.python}/python3 {trial.adapter}", "--out", out]
    subprocess.run(command, capture_output=True, check=False)


def by_the_wall_clock(squall: str, trial: Trial, file: str, out: str) -> None:
    """The application's steps all come at the start."""
    command = [squall, "serve", file, "--listen", "hub=0", "--out", out]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        assert server.stdout is not None
        port = int(re.findall(r"\d+$", server.stdout.readline().strip())[0])
        options = {
            "servers": ["127.0.0.1"], "port": port, "routers": [f"127.0.0.1:{port}"], "key": "app-key", "secret": "app-secret",
            "max_reconnect_gap": 120, "auth_url": "/auth", "auto_reconnect": True, "max_reconnection_retries": 10,
            "max_reconnection_delay": 120,
        }
        steps = [step for step in trial.scenario["timeline"] if step.get("who") == "app" and "at" not in step]
        lines = [{"node": "app", "index": 0, "options": options}, *steps]
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen([trial.python / "python3", "-B", trial.adapter], text=True, **streams) as client:
            client.stdin.write("".join(json.dumps(line) + "\n" for line in lines))
            client.stdin.flush()
            server.communicate()
            client.kill()


def main(squall: str, pusher: Path, bridges: Path, folder: str) -> bool:
    def play(trial: Trial, way: Any) -> tuple[set[str], float]:
        file, out = Path(folder, f"{trial.name}.json"), f"{folder}/{trial.name}-{way.__name__}"
        file.write_text(json.dumps(trial.scenario))
        start = time.perf_counter()
        way(squall, trial, str(file), out)
        return verdicts(out), time.perf_counter() - start

    chosen = trials(pusher, bridges)
    virtual = [play(trial, in_virtual_time) for trial in chosen]
    with ThreadPoolExecutor(len(chosen)) as pool:
        futures = []
        for trial in chosen:
            futures.append(pool.submit(play, trial, by_the_wall_clock))
            # Starting all at once would make each late for its first fault.
            time.sleep(2)
    results: list[bool] = []
    for trial, (expected, quick), (seen, slow) in zip(chosen, virtual, (each.result() for each in futures), strict=True):
        print(f"{trial.name}: {quick:.2f} s in virtual time, {slow:.0f} s by the wall clock")
        results.append(judge(f"Fails {sorted(seen)}", seen == expected and bool(seen), str(sorted(expected))))
        if trial.name.startswith("suite"):
            results.append(judge(f"{slow / quick:.0f} times as fast", slow >= LEAST_SPEEDUP * quick, str(LEAST_SPEEDUP)))
    return all(results)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    os.environ["no_proxy"] = "*"
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if main(sys.argv[1], Path(sys.argv[2]).absolute(), Path(sys.argv[3]).absolute(), scratch) else 1)
