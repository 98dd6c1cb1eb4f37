"""A small Pusher server with presence channels, whose member list is as slow as one in a database.

Usage: presence_server.py FLAW. It listens on loopback, prints its port, and runs until it is killed or its flaw ends it.
"""

import asyncio
import contextlib
import itertools
import json
import logging
import os
import random
import sys

from websockets.asyncio.server import broadcast, serve
from websockets.exceptions import ConnectionClosedError

FLAW = sys.argv[1]
numbers = itertools.count(1)
# For each channel, the user of each socket.
channels = {}
lock = asyncio.Lock()
bad_frames = asyncio.Queue()


def tell(sockets, event, data, **more):
    broadcast(sockets, json.dumps({"event": event, "data": json.dumps(data), **more}))


async def query():
    await asyncio.sleep(random.uniform(0.03, 0.05))


def transaction(flaw):
    """With the flaw, the channel may change between a read and the write that follows it."""
    return contextlib.nullcontext() if FLAW == flaw else lock


async def join(socket, channel, user):
    async with transaction("racy_join"):
        members = channels.setdefault(channel, {})
        users = set(members.values())
        await query()
        if user not in users:
            tell(members, "pusher_internal:member_added", {"user_id": user}, channel=channel)
        members[socket] = user
        users.add(user)
        roster = {"ids": list(users), "hash": dict.fromkeys(users), "count": len(users)}
        tell([socket], "pusher_internal:subscription_succeeded", {"presence": roster}, channel=channel)


async def leave(socket, channel):
    async with transaction("racy_leave"):
        members = channels[channel]
        user = members[socket]
        is_last = list(members.values()).count(user) == 1
        others = [other for other in members if other is not socket]
        # Under the flaw, this outlasts a join that began at the same time.
        for _ in range(2):
            await query()
        del members[socket]
        if is_last:
            tell(others, "pusher_internal:member_removed", {"user_id": user}, channel=channel)


async def attend(socket):
    tell([socket], "pusher:connection_established", {"socket_id": f"1.{next(numbers)}", "activity_timeout": 120})
    with contextlib.suppress(ConnectionClosedError):
        async for text in socket:
            message = json.loads(text)
            data = message["data"]
            if message["event"] == "pusher:subscribe":
                await join(socket, data["channel"], json.loads(data["channel_data"])["user_id"])
            elif message["event"] == "pusher:unsubscribe":
                await leave(socket, data["channel"])
    if socket.protocol.close_sent and socket.protocol.close_sent.code == 1002:
        bad_frames.put_nowait(socket)
    for channel in [name for name, members in channels.items() if socket in members]:
        await leave(socket, channel)


async def main():
    server = await serve(attend, "127.0.0.1", 0)
    port = server.sockets[0].getsockname()[1]
    print(port, flush=True)
    while await bad_frames.get():
        if FLAW == "exits":
            os._exit(1)
        elif FLAW == "restarts":
            server.close()
            await asyncio.sleep(1)
            server = await serve(attend, "127.0.0.1", port)


if __name__ == "__main__":
    logging.disable(logging.CRITICAL)
    asyncio.run(main())
