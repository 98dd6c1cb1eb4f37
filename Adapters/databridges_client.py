"""The dataBridges Python client library as a dataBridges `client`."""

import asyncio
import base64
import hashlib
import hmac
import json
from typing import Any

from databridges_sio_client_lib import dBridges
from squall_adapter import Node, States, Step, emit, emit_error, refuse, start
from squall_async import perform_steps


def trust_token(secret: str, claims: dict[str, object]) -> str:
    """Signs as the application's own server would."""

    def encode(part: bytes) -> str:
        return base64.urlsafe_b64encode(part).rstrip(b"=").decode()

    text = encode(b'{"alg":"HS256","typ":"JWT"}') + "." + encode(json.dumps(claims).encode())
    return text + "." + encode(hmac.new(secret.encode(), text.encode(), hashlib.sha256).digest())


class Application:
    def __init__(self, node: Node) -> None:
        self.node: Node = node
        self.states: States = States()
        self.wants_connection: bool = False
        self.has_connected: bool = False
        self.channels: dict[str, Any] = {}
        self.library: dBridges = dBridges()
        self.library.auth_url = f"http://{node.server('routers')}{node.options['auth_url']}"
        self.library.appkey = node.options["key"]
        self.library.autoReconnect = node.options["auto_reconnect"]
        self.library.maxReconnectionRetries = node.options["max_reconnection_retries"]
        self.library.maxReconnectionDelay = node.options["max_reconnection_delay"]
        self.library.access_token(self.give_token)
        self.library.connectionstate.bind("state_change", self.on_state)
        self.library.channel.bind_all(self.on_event)

    async def give_token(self, name: str, session: str, action: str, reply: Any) -> None:
        identity = json.dumps({"sysid": self.node.options.get("sysid", self.node.name)})
        claims = {"sid": session, "cname": name, "pub": True, "conn_info": identity}
        await reply.end({"statuscode": 0, "accesskey": trust_token(self.node.options["secret"], claims)})

    async def on_state(self, change: dict[str, str]) -> None:
        """The library forgets its channels when it disconnects, and takes new ones only while it is connected."""
        self.states.move(change["current"])
        if change["current"] == "disconnected":
            self.channels = dict.fromkeys(self.channels)
        if change["current"] in ("connected", "reconnected"):
            self.has_connected = True
            for name in [name for name, channel in self.channels.items() if channel is None]:
                self.channels[name] = await self.library.channel.subscribe(name)

    def on_event(self, payload: object, details: dict[str, Any]) -> None:
        name, channel = details["eventname"], details["channelname"]
        if name in ("dbridges:subscribe.success", "dbridges:resubscribe.success"):
            emit(name.removeprefix("dbridges:").replace(".", "_"), channel=channel)
        elif not name.startswith("dbridges:"):
            emit("message", channel=channel, name=name, data=payload)

    async def connect(self) -> None:
        """The library raises if its first attempt fails, which leaves the next one to the application."""
        self.wants_connection, self.has_connected = True, False
        while self.wants_connection and not self.has_connected:
            try:
                await self.library.connect()
                return
            except Exception as error:  # noqa: BLE001 (whatever the SDK raises is an event)
                emit_error(error)
                await asyncio.sleep(1)

    async def perform(self, step: Step) -> None:
        name = step.get("channel", "")
        match step["do"]:
            case "connect":
                if not self.wants_connection:
                    await self.connect()
            case "disconnect":
                self.wants_connection, self.channels = False, {}
                await self.library.disconnect()
            case "subscribe":
                if name not in self.channels:
                    self.channels[name] = None
                    if self.library.connectionstate.isconnected:
                        self.channels[name] = await self.library.channel.subscribe(name)
            case "unsubscribe":
                if self.channels.pop(name, None):
                    await self.library.channel.unsubscribe(name)
            case "publish":
                if channel := self.channels.get(name):
                    await channel.publish(step["event"], step["data"])
            case _:
                refuse(step)


if __name__ == "__main__":
    asyncio.run(perform_steps(Application(start()).perform))
