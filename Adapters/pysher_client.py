"""Pysher as an Eventflit `client`. As its README says, the application subscribes each time that it is greeted."""

import json
import threading
from functools import partial

import pysher
from pusher_channels import report, user
from squall_adapter import Node, States, Step, emit, refuse, start, steps, watch

STATES: dict[str, str] = {"connecting": "connecting", "connected": "connected", "unavailable": "reconnecting"}


class Application:
    def __init__(self, node: Node) -> None:
        self.node: Node = node
        self.states: States = States()
        self.channels: list[str] = []
        self.pusher: pysher.Pusher | None = None
        # Steps and greetings come on different threads.
        self.lock: threading.Lock = threading.Lock()
        self.greeted: str = ""

    def connect(self) -> None:
        options = self.node.options
        pusher = self.pusher = pysher.Pusher(
            options["key"],
            secret=options["secret"],
            user_data=user(self.node),
            custom_host=self.node.server("servers"),
            port=options.get("port", 80),
            secure=False,
        )
        watch(pusher.connection, "state", partial(self.on_state, pusher))
        pusher.connection.bind("pusher:connection_established", partial(self.on_greeting, pusher))
        pusher.connection.bind("pusher:error", lambda data: emit("error", **data))
        pusher.connect()

    def on_state(self, pusher: pysher.Pusher, state: str) -> None:
        if pusher is self.pusher:
            self.states.move(STATES.get(state, "disconnected"))

    def on_greeting(self, pusher: pysher.Pusher, data: str) -> None:
        with self.lock:
            self.greeted = json.loads(data)["socket_id"]
            emit("connection_established", socket_id=self.greeted)
            for channel in self.channels:
                self.join(pusher, channel)

    def join(self, pusher: pysher.Pusher, channel: str) -> None:
        # Pysher can bind only to one event at a time, so this takes the place of the channel's dispatcher.
        pusher.subscribe(channel)._handle_event = partial(report, channel)

    def perform(self, step: Step) -> None:
        pusher, channel = self.pusher, step.get("channel", "")
        match step["do"]:
            case "connect":
                if pusher is None:
                    self.connect()
            case "disconnect":
                if pusher is not None:
                    self.pusher = None
                    pusher.disconnect(timeout=0)
                    self.states.move("disconnected")
            case "subscribe":
                if channel not in self.channels:
                    self.channels.append(channel)
                    if pusher and pusher.connection.state == "connected" and pusher.connection.socket_id == self.greeted:
                        self.join(pusher, channel)
            case "unsubscribe":
                self.channels = [other for other in self.channels if other != channel]
                if pusher is not None:
                    pusher.unsubscribe(channel)
            case "publish":
                if pusher is not None and (joined := pusher.channel(channel)):
                    joined.trigger(step["event"], step["data"])
            case _:
                refuse(step)


if __name__ == "__main__":
    application = Application(start())
    for step in steps():
        with application.lock:
            application.perform(step)
