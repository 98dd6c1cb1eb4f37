"""The bridge passes on just what a real peer did: all its bytes before its reset, and none of Squall's own delays.

Nor does it take a server that is alive for dead.
"""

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


class HealthCheckTests(BridgeCase):
    """The server has served one request, on a connection that stays open until the run is over."""

    def setUp(self):
        super().setUp()
        scenario = self.write(
            "call.yaml",
            "protocol: eventflit\nduration: 1m\nnodes: {hub: {role: server}, probe: {role: peer}}\n"
            "timeline: [{who: probe, do: request, path: '/api?x=1'}, {who: probe, do: expect, frame: response, within: 30s},"
            " {when: {who: probe, event: done}, do: stop}]",
        )
        self.suite = self.squall("run", scenario, *self.target)
        server = self.accept()
        server.recv(1000)
        server.sendall(RESPONSE)

    def test_a_server_may_ignore_paths_that_it_does_not_know(self):
        check = self.accept()
        self.assertRegex(check.recv(1000), b"^OPTIONS /api HTTP/1.1\r\n")
        check.sendall(RESPONSE)
        self.assert_status(self.suite, self.suite.wait())

    def test_a_server_that_is_full_may_be_slow_to_take_a_new_connection(self):
        for _ in range(3):
            self.accept().close()
        self.accept().sendall(RESPONSE)
        self.assert_status(self.suite, self.suite.wait())


class InterruptTests(BridgeCase):
    def stop_the_server_after_one_answer(self):
        squall = self.serve("nodes: {hub: {role: server}}", *self.target)
        client = dial(self, squall.port)
        client.sendall(b"GET / HTTP/1.1\r\nHost: h\r\n\r\n")
        server = self.accept()
        server.recv(1000)
        server.sendall(RESPONSE)
        client.recv(1000)
        self.listener.close()
        return squall

    def test_a_server_may_be_stopped_together_with_squall(self):
        squall = self.stop_the_server_after_one_answer()
        self.assert_status(squall, squall.interrupt())

    def test_one_that_refused_a_client_before_that_has_died(self):
        squall = self.stop_the_server_after_one_answer()
        with self.assertRaises(ConnectionResetError):
            dial(self, squall.port).recv(1)
        self.assert_status(squall, squall.interrupt(), 1)
        self.assertIn("died during this scenario", squall.output)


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
