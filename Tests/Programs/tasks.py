"""A client on asyncio."""

import asyncio
import json
import random
import time

from frames import PING, SUBSCRIBE, frame, upgrade


async def ping(writer):
    while True:
        await asyncio.sleep(2)
        writer.write(frame(*PING))


async def read():
    reader, writer = await asyncio.wait_for(asyncio.open_connection("hub", 80), 5)
    writer.write(upgrade())
    pinger = None
    try:
        await asyncio.wait_for(reader.readuntil(b"\r\n\r\n"), 5)
        pinger = asyncio.create_task(ping(writer))
        while head := await asyncio.wait_for(reader.readexactly(2), 5):
            message = json.loads(await reader.readexactly(head[1]))
            if message["event"] == "pusher:connection_established":
                writer.write(frame(*SUBSCRIBE))
            elif message["event"] == "story":
                print(json.dumps({"got": message["data"], "at": time.time(), "luck": random.random()}))
    finally:
        if pinger:
            pinger.cancel()
        writer.close()


async def main():
    while True:
        try:
            await read()
        except (OSError, EOFError) as error:
            print(json.dumps({"lost": type(error).__name__}))
        await asyncio.sleep(1 + random.random())


asyncio.run(main())
