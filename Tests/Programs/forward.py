"""Passes each connection to port 80 on to a host. Usage: forward.py HOST."""

import asyncio
import contextlib
import sys


async def copy(reader, writer):
    with contextlib.closing(writer), contextlib.suppress(OSError):
        while data := await reader.read(65536):
            writer.write(data)
            await writer.drain()


async def forward(reader, writer):
    with contextlib.closing(writer), contextlib.suppress(OSError):
        answers, upstream = await asyncio.open_connection(sys.argv[1], 80)
        await asyncio.gather(copy(reader, upstream), copy(answers, writer))


async def main():
    await (await asyncio.start_server(forward, "0.0.0.0", 80)).serve_forever()


asyncio.run(main())
