"""A client with a thread that reads, one that pings and one that prints."""

import json
import queue
import random
import socket
import threading
import time

from frames import PING, SUBSCRIBE, frame, upgrade

lines = queue.Queue()


def ping(connection, is_over):
    while not is_over.wait(2):
        try:
            connection.sendall(frame(*PING))
        except OSError:
            return


def read(is_over):
    with socket.create_connection(("hub", 80), timeout=5) as connection, connection.makefile("rb") as stream:
        connection.sendall(upgrade())
        while stream.readline().strip():
            pass
        threading.Thread(target=ping, args=(connection, is_over)).start()
        while head := stream.read(2):
            message = json.loads(stream.read(head[1]))
            if message["event"] == "pusher:connection_established":
                connection.sendall(frame(*SUBSCRIBE))
            elif message["event"] == "story":
                lines.put({"got": message["data"], "at": time.time(), "luck": random.random()})


def stay_connected():
    while True:
        is_over = threading.Event()
        try:
            read(is_over)
        except OSError as error:
            lines.put({"lost": type(error).__name__})
        is_over.set()
        time.sleep(1 + random.random())


threading.Thread(target=stay_connected).start()
while True:
    print(json.dumps(lines.get()))
