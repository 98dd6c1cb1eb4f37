"""The bridge passes on just what a real peer did: all its bytes before its reset, and none of Squall's own delays."""

import fcntl
import json
import os
import signal
import socket
import ssl
import struct
import termios
import time

from harness import HOST, PATIENCE, Case, until
from wire import dial

RESPONSE = b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n"


class BridgeCase(Case):
    def setUp(self):
        super().setUp()
        self.listener = self.enterContext(socket.create_server((HOST, 0)))
        self.listener.settimeout(PATIENCE)
        self.target = ["--target", f"hub={HOST}:{self.listener.getsockname()[1]}"]

    def accept(self):
        connection = self.enterContext(self.listener.accept()[0])
        connection.settimeout(PATIENCE)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return connection


class ResetTests(BridgeCase):
    """Squall stands between two real peers."""

    def connect(self, link, *arguments):
        nodes = f"nodes: {{hub: {{role: server}}, app: {{role: client, real: true, link: {link}}}}}"
        return dial(self, self.serve(nodes, *self.target, *arguments).port), self.accept()

    def assert_all_arrives_before_the_reset(self, sender, receiver, size):
        data = os.urandom(size)
        sender.sendall(data)
        until(lambda: fcntl.ioctl(sender, termios.TIOCOUTQ, bytes(4)) == bytes(4), "acknowledgement")
        # This comes too late to be written, and so a write and not a read may find the reset.
        receiver.sendall(b"late")
        sender.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        sender.close()
        # The bytes pile up in front of a receiver that is slow to read.
        time.sleep(0.5)
        received = bytearray()
        with self.assertRaises(ConnectionResetError):
            while piece := receiver.recv(1 << 16):
                received += piece
        self.assertEqual(len(received), size)
        self.assertEqual(received, data)

    def test_from_a_client(self):
        client, server = self.connect("{latency: 20ms, loss: 2%}")
        self.assert_all_arrives_before_the_reset(client, server, 100_000)

    def test_from_a_server_with_more_than_the_simulated_buffer(self):
        client, server = self.connect("{latency: 10ms}")
        self.assert_all_arrives_before_the_reset(server, client, 450_000)

    def test_from_a_client_with_tls(self):
        certificate, key = self.make_certificate()
        client, server = self.connect("{latency: 10ms}", "--tls-cert", certificate, "--tls-key", key)
        client = ssl.create_default_context(cafile=certificate).wrap_socket(client, server_hostname="localhost")
        self.assert_all_arrives_before_the_reset(client, server, 450_000)


class StallTests(BridgeCase):
    """The server stops Squall, answers, and lets Squall go on later. Bounds come from what the server measured."""

    def assert_not_charged(self, stall, pieces):
        call = "{who: probe, do: request, path: /}, {who: probe, do: expect, frame: response, within: %s}"
        scenario = self.write(
            "calls.yaml",
            "protocol: eventflit\nduration: 1m\nnodes: {hub: {role: server}, probe: {role: peer}}\n"
            f"timeline: [{call % '30s'}, {call % '1s'}, {{when: {{who: probe, event: done}}, do: stop}}]",
        )
        squall = self.squall("run", scenario, *self.target, "--trace")
        server = self.accept()
        server.recv(1000)
        start = time.monotonic()
        server.sendall(RESPONSE)
        server.recv(1000)
        squall.process.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, squall.process.pid, os.WSTOPPED)
        server.sendall(pieces[0])
        served = time.monotonic() - start
        time.sleep(stall)
        # The kernel merges this with what is unread, and forgets when the first bytes came.
        server.sendall(pieces[1])
        squall.process.send_signal(signal.SIGCONT)

        health_check = self.accept()
        health_check.sendall(RESPONSE)
        self.assert_status(squall, squall.wait())
        lines = map(json.loads, (squall.out / "calls/trace.jsonl").read_text().splitlines())
        first, second = (line["t"] for line in lines if line["event"] == "answered")
        self.assertLess(second - first, served + 0.01)
        self.assertGreater(squall.runs[0]["lag"], stall - 0.01)

    def test_a_short_stall_is_lag_and_not_latency(self):
        self.assert_not_charged(0.15, [RESPONSE, b""])

    def test_so_it_is_when_more_bytes_follow_the_answer(self):
        self.assert_not_charged(0.15, [RESPONSE, b"HTTP/1.1 "])

    def test_an_answer_is_in_time_though_the_stall_outlasts_its_deadline(self):
        self.assert_not_charged(1.1, [RESPONSE, b""])
