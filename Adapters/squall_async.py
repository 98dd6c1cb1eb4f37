"""What the adapters of asynchronous SDKs add. Importing asyncio would slow the start of the others, in every seed."""

import asyncio
import json
import sys
from collections.abc import Awaitable, Callable

from squall_adapter import Step, emit_error


async def perform_steps(perform: Callable[[Step], Awaitable[None]]) -> None:
    """Gives each step a task of its own, so that one that waits holds up no other."""

    async def attempt(step: Step) -> None:
        try:
            await perform(step)
        except Exception as error:  # noqa: BLE001 (whatever the SDK raises is an event)
            emit_error(error)

    async with asyncio.TaskGroup() as tasks:
        while line := await asyncio.to_thread(sys.stdin.readline):
            tasks.create_task(attempt(json.loads(line)))
