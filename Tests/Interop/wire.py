"""A bare WebSocket client, for what no SDK would do and for more connections than threads allow."""

import json
import socket

import packets
import pusher
from harness import HOST, PATIENCE

APP = b"/app/app-key?protocol=7"
UPGRADE = (
    b"GET " + APP + b" HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    b"Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\nSec-WebSocket-Version: 13\r\n\r\n"
)


def publisher(port):
    return pusher.Pusher("1", "app-key", "app-secret", host=HOST, port=port, ssl=False, timeout=PATIENCE)


def dial(case, port):
    return case.enterContext(socket.create_connection((HOST, port), timeout=PATIENCE))


def frame(opcode, payload):
    return packets.frame(payload, opcode, masked=True)


class BareSocket:
    def __init__(self, case, port, target, wrap=None):
        self.socket = dial(case, port)
        if wrap:
            self.socket = case.enterContext(wrap(self.socket))
        self.input = case.enterContext(self.socket.makefile("rb", buffering=1024))
        self.socket.sendall(UPGRADE.replace(APP, target))
        while (line := self.input.readline()) != b"\r\n":
            assert line, "the connection ended before the upgrade"

    def send_frame(self, opcode, payload):
        self.socket.sendall(frame(opcode, payload))

    def read_frame(self):
        first, length = self.input.read(2)
        if length >= 126:
            length = int.from_bytes(self.input.read(2 if length == 126 else 8))
        return first & 0x0F, self.input.read(length)

    def read_close_code(self):
        while (received := self.read_frame())[0] != 0x8:
            pass
        return int.from_bytes(received[1][:2])


class Socket(BareSocket):
    """A client of Eventflit."""

    def __init__(self, case, port, wrap=None):
        super().__init__(case, port, APP, wrap)
        self.dialect = self.read_event()["event"].partition(":")[0]

    def read_event(self):
        return json.loads(self.read_frame()[1])

    def join(self, channel):
        self.send_frame(0x1, json.dumps({"event": self.dialect + ":subscribe", "data": {"channel": channel}}).encode())
        assert self.read_event()["event"].endswith("subscription_succeeded")
