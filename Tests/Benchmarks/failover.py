"""Measures a MigratoryData cluster of three that loses a member while it serves 300,000 subscribers.

Usage: failover.py SQUALL. Exits with 1 if a target is missed. The scenario checks that nothing is lost.
"""

import sys
import tempfile
from pathlib import Path

from cost import measure

SCENARIO: Path = Path(__file__).with_name("failover.yaml")
MOST_SECONDS: int = 120
MOST_MEBIBYTES: int = 4096

if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        cost = measure([sys.argv[1], "run", str(SCENARIO), "--out", folder])
    print("300,000 subscribers, 60 messages each, one member of three killed")
    print(f"  {cost.cpu_seconds:.0f} CPU seconds (target: under {MOST_SECONDS})")
    print(f"  peak {cost.peak_mebibytes:.0f} MiB (target: under {MOST_MEBIBYTES})")
    sys.exit(0 if cost.cpu_seconds < MOST_SECONDS and cost.peak_mebibytes < MOST_MEBIBYTES else 1)
