"""sockudo-python as an Eventflit `client`, speaking Pusher's protocol."""

import asyncio
from functools import partial
from typing import Any

import sockudo_python as sockudo
from pusher_channels import grant
from squall_adapter import Node, States, Step, emit, emit_error, refuse, start
from squall_async import perform_steps

STATES: dict[str, str] = {"unavailable": "reconnecting", "failed": "disconnected"}


class Application:
    def __init__(self, node: Node) -> None:
        async def authorize(request: sockudo.client.ChannelAuthorizationRequest) -> sockudo.ChannelAuthorizationData:
            return sockudo.ChannelAuthorizationData(**grant(node, request.socket_id, request.channel_name))

        options = sockudo.SockudoOptions(
            cluster="none",
            protocol_version=1,
            force_tls=False,
            enabled_transports=[sockudo.SockudoTransport.WS],
            ws_host=node.server("servers"),
            ws_port=node.options.get("port", 80),
            http_host=node.server("servers"),
            max_reconnect_attempts=node.options.get("reconnect_attempts_max"),
            max_reconnect_gap_in_seconds=node.options["max_reconnect_gap"],
            channel_authorization=sockudo.ChannelAuthorizationOptions(custom_handler=authorize),
        )
        states = States()
        self.wants_connection: bool = False
        self.client: sockudo.SockudoClient = sockudo.SockudoClient(node.options["key"], options)
        self.client.bind("state_change", lambda state, _: states.move(STATES.get(state["current"], state["current"])))
        self.client.bind("connected", lambda data, _: emit("connection_established", **data))
        self.client.bind("error", lambda error, _: emit("error", **error if isinstance(error, dict) else {"message": error}))

    async def connect(self) -> None:
        """The SDK raises if its first attempt fails, which leaves the next one to the application."""
        self.wants_connection = True
        while self.wants_connection:
            try:
                await self.client.connect()
                return
            except Exception as error:  # noqa: BLE001 (whatever the SDK raises is an event)
                emit_error(error)
                await asyncio.sleep(1)

    def report(self, channel: str, name: str, data: Any) -> None:
        kind = name.removeprefix("pusher:")
        if kind == "subscription_succeeded":
            emit(kind, channel=channel, members=getattr(data, "count", None))
        elif kind in ("member_added", "member_removed"):
            emit(kind, channel=channel, member=data.id)
        elif kind == "subscription_error":
            emit(kind, channel=channel, message=data)
        elif not name.startswith("pusher"):
            emit("message", channel=channel, name=name, data=data)

    async def perform(self, step: Step) -> None:
        channel = step.get("channel", "")
        match step["do"]:
            case "connect":
                if not self.wants_connection:
                    await self.connect()
            case "disconnect":
                self.wants_connection = False
                await self.client.disconnect()
            case "subscribe":
                is_new = self.client.channel(channel) is None
                joined = self.client.subscribe(channel)
                if is_new:
                    joined.bind_global(partial(self.report, channel))
            case "unsubscribe":
                await self.client.unsubscribe(channel)
            case "publish":
                if (target := self.client.channel(channel)) is not None:
                    await target.trigger(step["event"], step["data"])
            case _:
                refuse(step)


if __name__ == "__main__":
    asyncio.run(perform_steps(Application(start()).perform))
