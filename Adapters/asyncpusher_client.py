"""asyncpusher as an Eventflit `client`. As its README says, the application connects first, and leaves the rest to it."""

import asyncio
from enum import Enum
from typing import Any

from asyncpusher import Pusher
from pusher_channels import grant, report
from squall_adapter import Node, States, Step, emit, refuse, start, watch
from squall_async import perform_steps

STATES: dict[str, str] = {"CONNECTED": "connected", "CLOSED": "reconnecting"}


class Application:
    def __init__(self, node: Node) -> None:
        self.node: Node = node
        self.states: States = States()
        self.channels: list[str] = []
        self.pusher: Pusher | None = None
        self.has_connected: bool = False

    async def connect(self) -> None:
        async def authorize(request: dict[str, str]) -> dict[str, str]:
            return grant(self.node, request["socket_id"], request["channel_name"])

        def on_state(state: Enum) -> None:
            if pusher is self.pusher:
                self.states.move(STATES.get(state.name, "disconnected"))

        async def on_greeting(data: dict[str, Any]) -> None:
            emit("connection_established", socket_id=data["socket_id"])

        async def on_error(data: dict[str, Any]) -> None:
            emit("error", **data)

        pusher = self.pusher = Pusher(
            self.node.options["key"],
            custom_host=self.node.server("servers"),
            custom_port=self.node.options.get("port", 80),
            secure=False,
            channel_authenticator=authorize,
            auto_sub=True,
        )
        watch(pusher.connection, "state", on_state)
        pusher.connection.bind("pusher:connection_established", on_greeting)
        pusher.connection.bind("pusher:error", on_error)
        self.states.move("connecting")
        await pusher.connect()
        self.has_connected = pusher is self.pusher
        for channel in list(self.channels):
            await self.join(pusher, channel)

    async def join(self, pusher: Pusher, channel: str) -> None:
        async def on_event(name: str, data: object) -> None:
            report(channel, name, data)

        # asyncpusher can bind only to one event at a time, so this takes the place of the channel's dispatcher.
        (await pusher.subscribe(channel)).handle_event = on_event

    async def perform(self, step: Step) -> None:
        pusher, channel = self.pusher, step.get("channel", "")
        match step["do"]:
            case "connect":
                if pusher is None:
                    await self.connect()
            case "disconnect":
                if pusher is not None:
                    self.pusher, self.has_connected = None, False
                    self.states.move("disconnected")
                    await pusher.disconnect()
            case "subscribe":
                if channel not in self.channels:
                    self.channels.append(channel)
                    if pusher is not None and self.has_connected:
                        await self.join(pusher, channel)
            case "unsubscribe":
                self.channels = [other for other in self.channels if other != channel]
                if pusher is not None:
                    await pusher.unsubscribe(channel)
            case "publish":
                if pusher is not None and channel in pusher.channels:
                    await pusher.channels[channel].trigger({"event": step["event"], "data": step["data"]})
            case _:
                refuse(step)


if __name__ == "__main__":
    asyncio.run(perform_steps(Application(start()).perform))
