"""Checks that system calls behave as on Linux.

Usage: calls.py [--late] NAME... Each check passes on Linux itself too, where a busy machine needs --late.
"""

import ctypes
import errno
import fcntl
import multiprocessing
import os
import select
import signal
import socket
import struct
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager

libc = ctypes.CDLL(None, use_errno=True)
LATENESS = 100 if "--late" in sys.argv else 0.5


@contextmanager
def taking(seconds):
    start = time.monotonic()
    yield
    assert seconds - (LATENESS if LATENESS > 1 else 0) <= time.monotonic() - start < seconds + LATENESS, time.monotonic() - start


@contextmanager
def failing(number):
    try:
        yield
    except OSError as error:
        assert error.errno == number, error
    else:
        raise AssertionError(f"no {errno.errorcode[number]}")


def later(seconds, action, *arguments):
    threading.Timer(seconds, action, arguments).start()


def waits():
    reading, writing = os.pipe()
    poller, edges = select.poll(), select.epoll()
    poller.register(reading, select.POLLIN)
    edges.register(reading, select.EPOLLIN | select.EPOLLET)
    for wait in (lambda: select.select([reading], [], [], 2)[0], lambda: poller.poll(2000), lambda: edges.poll(2)):
        with taking(2):
            assert not wait()
        with taking(1):
            later(1, os.write, writing, b"x")
            assert wait()
        os.read(reading, 1)
    with taking(1):
        assert not threading.Event().wait(1)
    with taking(1):
        end = time.monotonic() + 1
        while time.monotonic() < end:
            pass


def long_writes():
    left, right = socket.socketpair()
    data = os.urandom(3_000_000)
    with taking(1):
        later(1, left.sendall, data)
        assert right.recv(len(data), socket.MSG_WAITALL) == data
    with taking(1):
        later(1, lambda: left.sendmsg([data[:5], data[5:]]) + os.writev(left.fileno(), [data, data]))
        assert right.recv(3 * len(data), socket.MSG_WAITALL) == 3 * data
    assert subprocess.run(["cat"], input=data, capture_output=True, check=True).stdout == data


def signals():
    seen = []
    signal.signal(signal.SIGALRM, lambda number, _: seen.append(number))
    with taking(1):
        signal.alarm(1)
        signal.pause()
    with taking(2):
        signal.setitimer(signal.ITIMER_REAL, 0.45, 0.45)
        time.sleep(2)
    signal.setitimer(signal.ITIMER_REAL, 0)
    assert len(seen) == 5 or LATENESS > 1 and len(seen) > 1, seen
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
    with taking(1):
        later(1, os.kill, os.getpid(), signal.SIGUSR1)
        assert signal.sigtimedwait([signal.SIGUSR1], 5).si_signo == signal.SIGUSR1


def signal_files():
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])
    file = libc.signalfd(-1, struct.pack("Q", 1 << signal.SIGCHLD - 1).ljust(128, b"\0"), 0)
    poller = select.epoll()
    poller.register(file, select.EPOLLIN)
    with taking(1):
        child = subprocess.Popen(["sh", "-c", "sleep 1; exit 3"])
        assert poller.poll(5)
    record = struct.unpack("32i", os.read(file, 128))
    assert (record[0], record[3], record[10]) == (signal.SIGCHLD, child.pid, 3), record
    assert not poller.poll(0.1)


def timer_files():
    file = libc.timerfd_create(time.CLOCK_MONOTONIC, 0)
    assert libc.timerfd_settime(file, 0, struct.pack("4q", 0, 500_000_000, 1, 0), None) == 0
    with taking(1):
        assert 1 <= struct.unpack("Q", os.read(file, 8))[0] < 1 + 2 * LATENESS
    time.sleep(1.2)
    assert 2 <= struct.unpack("Q", os.read(file, 8))[0] < 2 + 2 * LATENESS


def children():
    with taking(1):
        assert subprocess.run("sleep 1; echo a | tr a b", shell=True, capture_output=True, check=True).stdout == b"b\n"
    for number in (signal.SIGTERM, signal.SIGKILL):
        child = subprocess.Popen(["sleep", "100"])
        with taking(1):
            later(1, child.send_signal, number)
            assert child.wait() == -number
    with multiprocessing.Pool(2) as pool:
        assert pool.map(abs, range(-20, 0)) == list(range(20, 0, -1))


def locks():
    for lock in (fcntl.flock, fcntl.lockf):
        with tempfile.NamedTemporaryFile() as file:
            if os.fork() == 0:
                lock(os.open(file.name, os.O_RDWR), fcntl.LOCK_EX)
                time.sleep(2)
                os._exit(0)
            with taking(1.9):
                time.sleep(1)
                lock(file, fcntl.LOCK_EX)
            os.wait()


def loopback():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = listener.getsockname()
        with failing(errno.EADDRINUSE):
            socket.create_server(address)
        client = socket.create_connection(address)
        server, caller = listener.accept()
        assert (caller, client.getpeername()) == (client.getsockname(), address)
        data = os.urandom(2_000_000)
        later(0, lambda: (client.sendall(data), client.shutdown(socket.SHUT_WR)))
        assert server.makefile("rb").read() == data
        server.sendall(b"bye")
        server.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        server.close()
        assert client.recv(9) == b"bye"
    with failing(errno.ECONNREFUSED):
        socket.create_connection(address)


def ended_by_another_thread():
    def replace(connection):
        connection.shutdown(socket.SHUT_RDWR)
        connection.close()
        kept.extend(socket.socketpair())
        kept[1].send(b"other")

    kept, listener = [], socket.create_server(("127.0.0.1", 0))
    client = socket.create_connection(listener.getsockname())
    _server, _ = listener.accept()
    with taking(1):
        later(1, replace, client)
        assert client.recv(9) == b""
    with taking(1), failing(errno.EINVAL):
        later(1, listener.shutdown, socket.SHUT_RD)
        listener.accept()


def dialling_again():
    listener, client = socket.socket(), socket.socket()
    listener.bind(("127.0.0.1", 0))
    with taking(1):
        later(0.9, listener.listen)
        while client.connect_ex(listener.getsockname()):
            time.sleep(0.25)
    client.send(b"hello")
    assert listener.accept()[0].recv(9) == b"hello"


def unix_sockets():
    for name in (os.path.join(tempfile.mkdtemp(), "own"), f"\0own-{os.getpid()}"):
        listener, client = socket.socket(socket.AF_UNIX), socket.socket(socket.AF_UNIX)
        listener.bind(name)
        listener.listen()
        with taking(1):
            later(1, client.connect, name)
            assert listener.accept()


for check in (word for word in sys.argv[1:] if word != "--late"):
    globals()[check]()
    print(check, "holds")
