"""The vendors' SDKs over TLS, as tcpdump records them, with the key log that they write."""

import os
import subprocess
import sys
import unittest
from pathlib import Path

from captures import CaptureCase
from harness import HOST

DRIVER = Path(__file__).with_name("drive_sdk.py")
APP = {"app_id": "1", "key": "app-key", "secret": "app-secret"}
SECRETS = [word for name, value in APP.items() for word in ("--set", f"{name}={value}")]
# OpenSSL reads this in the SDKs' process.
LIMIT = "openssl_conf = init\n[init]\nssl_conf = ssl\n[ssl]\nsystem_default = all\n[all]\nMaxProtocol = {}\n"


@unittest.skipUnless(os.geteuid() == 0, "tcpdump needs root")
class RecordedTLSTests(CaptureCase):
    def record(self, serving=(), driving=(), **environment):
        """Returns the capture, and the server's port."""
        squall = self.serve("nodes: {hub: {role: server, options: {dialect: pusher}}}", *serving)
        app = [f"--{name.replace('_', '-')}={value}" for name, value in APP.items()]
        command = [sys.executable, DRIVER, "--host", HOST, "--port", str(squall.port), *app, *driving]
        with self.recording(squall.port, "lo") as capture:
            result = subprocess.run(command, capture_output=True, text=True, check=False, env=os.environ | environment)
        self.assertIn("16 passed, 0 failed", result.stdout, result.stderr)
        return capture, squall.port

    def test_tls_gets_the_verdicts_of_plain_text_and_the_counts_of_tshark(self):
        def verdicts(checked):
            return checked.status, checked.blind, {rule["id"]: rule["verdict"] for rule in checked.run["rules"]}

        plain = self.check(self.record()[0], *SECRETS)
        self.assertGreater(len(plain.having("held")), 25)
        certificate, key = self.make_certificate(f"IP:{HOST}")
        for version, label in [("TLSv1.2", "CLIENT_RANDOM"), ("TLSv1.3", "CLIENT_TRAFFIC_SECRET_0")]:
            log = self.folder / f"{version}.log"
            capture, port = self.record(
                ["--tls-cert", certificate, "--tls-key", key],
                ["--certificate", certificate],
                SSL_CERT_FILE=str(certificate),
                SSLKEYLOGFILE=str(log),
                OPENSSL_CONF=str(self.write("openssl.cnf", LIMIT.format(version))),
            )
            self.assertIn(label, log.read_text())
            checked = self.check(capture, "--keylog", log, *SECRETS)
            self.assertEqual(verdicts(checked), verdicts(plain), version)

            options = ["-o", f"tls.keylog_file:{log}", "-d", f"tcp.port=={port},tls", "-d", f"tls.port=={port},http"]
            fields = ["websocket.opcode", "http.request.method", "http.response.code"]
            rows = self.rows(capture, "tls && (http || websocket)", *fields, options=options)
            opcodes, requests, responses = (
                [item for cell in cells for item in cell.split(",") if item] for cells in zip(*rows)
            )
            counts = {rule["id"]: rule["exercised"] for rule in checked.run["rules"]}
            self.assertGreater(len(opcodes), 80)
            self.assertEqual(counts["websocket.frame.masking"], len(opcodes))
            self.assertEqual(counts["http.message.syntax"], len(requests) + len(responses))
