"""What `squall serve` costs while plain WebSocket clients on loopback connect to it and ping it."""

import resource
import signal
import socket
import subprocess
from contextlib import ExitStack
from pathlib import Path

from cost import await_cost

SCENARIO: Path = Path(__file__).with_name("Growth") / "Commands/served.yaml"
HANDSHAKE: bytes = (
    b"GET /app/app-key?protocol=7 HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    b"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n"
)
PING: bytes = b'{"event":"eventflit:ping","data":{}}'
# A mask of zeros leaves the payload as it is.
PING_FRAME: bytes = bytes([0x81, 0x80 | len(PING), 0, 0, 0, 0]) + PING


def ask(connection: socket.socket, question: bytes, answer: bytes) -> None:
    connection.sendall(question)
    received = b""
    while answer not in received:
        more = connection.recv(4096)
        if not more:
            raise ConnectionError(f"the server closed the connection after {received!r}")
        received += more


def seconds(squall: str, out: str, connections: int, pings: int) -> float:
    """Squall's own CPU time. All connections stay open, and each sends so many pings, one at a time."""
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    command = [squall, "serve", str(SCENARIO), "--listen=hub=127.0.0.1:0", f"--set=N={connections}", "--out", out]
    server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    try:
        address = ("127.0.0.1", int(server.stdout.readline().rpartition(b":")[2]))
        with ExitStack() as stack:
            for _ in range(connections):
                connection = stack.enter_context(socket.create_connection(address, timeout=30))
                ask(connection, HANDSHAKE, b"connection_established")
                for _ in range(pings):
                    ask(connection, PING_FRAME, b"pong")
    finally:
        server.send_signal(signal.SIGINT)
    server.stdout.read()
    return await_cost(server).cpu_seconds
