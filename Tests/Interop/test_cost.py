"""Guards the optimised build with valgrind: the hot path by counts, which do not vary as times do, and memory by memcheck."""

import subprocess
import sys

from harness import PROJECT, SQUALL, Case

sys.path.append(str(PROJECT / "Tests/Benchmarks"))
from counts import without_debug_information
from deliveries import marginal


class CostTests(Case):
    def test_the_fan_out_stays_within_its_counts(self):
        """The bounds are a tenth above what Tests/Benchmarks/deliveries.py prints for .build/checked/release/squall."""
        delivery, client = marginal(SQUALL, str(self.folder))
        self.assertLess(abs(delivery.allocations), 0.02, delivery)
        self.assertLess(delivery.events, 3.2, delivery)
        self.assertLess(delivery.instructions, 5570, delivery)
        self.assertLess(client.instructions, 194_000, client)
        self.assertLess(client.allocations, 43, client)

    def test_no_protocol_touches_memory_that_is_not_its_own(self):
        # Swift keeps the tags of enums in padding, which memcheck takes for a use of undefined values.
        memcheck = ["valgrind", "--quiet", "--error-exitcode=99", "--undef-value-errors=no"]
        program = without_debug_information(SQUALL, self.folder)
        # A trace or a radio has every record go to the listeners, so the second run has neither.
        runs = [("power-cut", ["--trace"]), ("server-restart", [])]
        for name, options in runs:
            scenario = self.write(f"{name}.yaml", (PROJECT / f"Scenarios/{name}.yaml").read_text() + "chaos: {}\n")
            command = [*memcheck, program, "run", scenario, "--pcap", *options, "--out", self.folder / name]
            result = subprocess.run(command, check=False, capture_output=True, text=True)
            # The random faults may well spoil what the scenario expects.
            self.assertIn(result.returncode, (0, 1), result.stderr)
            self.assertTrue((self.folder / name / "report.json").exists(), result.stderr)
