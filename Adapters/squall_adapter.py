"""What every Python adapter does: read its options and its steps, and print its SDK's events."""

import json
import sys
import traceback
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

Step = dict[str, Any]


class Node(NamedTuple):
    name: str
    number: int
    options: dict[str, Any]

    def server(self, option: str) -> str:
        """The members of a group spread over the servers, as Squall's own clients do."""
        servers: list[str] = self.options[option]
        return servers[self.number % len(servers)]


def start() -> Node:
    say({"adapter": 1})
    first = json.loads(sys.stdin.readline())
    return Node(first["node"], first["index"], first["options"])


def say(line: dict[str, object]) -> None:
    # One write keeps the lines of several threads apart.
    sys.stdout.write(json.dumps(line, default=str) + "\n")
    sys.stdout.flush()


def emit(event: str, **fields: object) -> None:
    say({"event": event, **fields})


def emit_error(error: Exception) -> None:
    """For a call that the SDK refused, which an application would catch."""
    traceback.print_exception(error)
    emit("error", code=type(error).__name__, message=str(error))


def refuse(step: Step) -> None:
    emit("error", code="unsupported", message=f"this adapter cannot '{step['do']}'")


class States:
    """Emits a `state` event for each change."""

    def __init__(self) -> None:
        self.current: str = "disconnected"

    def move(self, to: str) -> None:
        if to != self.current:
            emit("state", to=to, **{"from": self.current})
            self.current = to


def watch(target: object, attribute: str, callback: Callable[[Any], None]) -> None:
    """For an SDK that keeps its state in an attribute, and has no callback for it."""

    def assign(self: object, name: str, value: object) -> None:
        object.__setattr__(self, name, value)
        if name == attribute:
            callback(value)

    target.__class__ = type(type(target).__name__, (type(target),), {"__setattr__": assign})


def steps() -> Iterator[Step]:
    return map(json.loads, sys.stdin)
