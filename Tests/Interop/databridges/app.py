"""An application on one of the vendor's libraries, which runs until it is killed.

Usage: app.py ROLE PORT. It prints what it learns, a line at a time.
"""

import argparse
import asyncio
import json
import logging
import sys

from drive_sdk import Peer, add_functions, describe, outcome, value


def say(*words):
    print(json.dumps(words, default=describe), flush=True)


async def caller(settings):
    """A client that calls, and has functions of its own."""
    peer = await Peer(settings, "caller", cf=True).start()
    add_functions(peer.db.cf, lambda call: call)
    link = await peer.link("pvt:math")
    parts = []
    say("add", await value(link.call("add", "[1,2]", 5000, parts.append)), parts)
    say("divide", (await outcome(link.call("divide", "[1,0]", 5000, None)))[1])
    await peer.subscribe("done")


async def callee(settings):
    """A backend that serves calls, and calls each client that comes."""
    peer = await Peer(settings, "callee", server=True).start()
    await peer.subscribe("sys:*")
    await peer.serve("calc")
    member, _ = await peer.expect("dbridges:participant.joined")
    say("version", member["libtype"], await value(peer.db.cf.call(member["sessionid"], "version", "", 5000, None)))
    await peer.db.channel.publish("sys:fleet", "done", "", None, "callee")


async def subscriber(settings):
    """A client that stays subscribed, and leaves reconnecting to its library."""
    peer = Peer(settings, "subscriber", cf=True)
    peer.db.autoReconnect, peer.db.minReconnectionDelay = True, 1
    add_functions((await peer.start()).db.cf, lambda call: call)
    await peer.subscribe("conformance")
    await peer.subscribe("pvt:conformance")


async def main(role, port):
    settings = argparse.Namespace(auth_url=f"http://127.0.0.1:{port}/auth", key="app-key", secret="app-secret")
    await {"caller": caller, "callee": callee, "subscriber": subscriber}[role](settings)
    await asyncio.Event().wait()


if __name__ == "__main__":
    logging.disable(logging.CRITICAL)
    asyncio.run(main(sys.argv[1], int(sys.argv[2])))
