"""A server for client events on Python's websockets, which computes for each event and for each copy of it.

Usage: busy_server.py ROUNDS_PER_EVENT ROUNDS_PER_COPY. It listens on loopback, prints its port, and trusts everyone.
"""

import asyncio
import contextlib
import hashlib
import itertools
import json
import logging
import sys
from collections import defaultdict

from websockets.asyncio.server import ServerConnection, broadcast, serve
from websockets.exceptions import ConnectionClosed

ROUNDS_PER_EVENT: int = int(sys.argv[1])
ROUNDS_PER_COPY: int = int(sys.argv[2])
numbers: itertools.count = itertools.count(1)
subscribers: defaultdict[str, set[ServerConnection]] = defaultdict(set)


def work(rounds: int) -> None:
    hashlib.pbkdf2_hmac("sha256", b"work", b"salt", rounds)


def relay(text: str, receivers: set[ServerConnection]) -> None:
    work(ROUNDS_PER_EVENT)
    for socket in receivers:
        work(ROUNDS_PER_COPY)
        broadcast([socket], text)


async def attend(socket: ServerConnection) -> None:
    async def answer(event: str, data: dict, **more: str) -> None:
        await socket.send(json.dumps({"event": event, "data": json.dumps(data), **more}))

    with contextlib.suppress(ConnectionClosed):
        await answer("pusher:connection_established", {"socket_id": f"1.{next(numbers)}", "activity_timeout": 120})
        async for text in socket:
            message = json.loads(text)
            if message["event"].startswith("client-"):
                relay(text, subscribers[message["channel"]] - {socket})
            elif message["event"] == "pusher:subscribe":
                channel = message["data"]["channel"]
                subscribers[channel].add(socket)
                await answer("pusher_internal:subscription_succeeded", {}, channel=channel)
    for members in subscribers.values():
        members.discard(socket)


async def main() -> None:
    async with serve(attend, "127.0.0.1", 0) as server:
        print(server.sockets[0].getsockname()[1], flush=True)
        await server.serve_forever()


if __name__ == "__main__":
    # It would warn of each copy for a client that has left.
    logging.disable(logging.WARNING)
    asyncio.run(main())
