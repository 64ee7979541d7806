"""Lets reads run one after another, in the order in which they came.

Python runs one thread at a time. Twenty that contend for it take three times as long in all, and
each waits for the other nineteen.
"""

import asyncio

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.processes import SharedTable

LONGEST_TURN = 0.025
"""Seconds. A read that is slow, or that waits, goes on beside those that follow it."""
FAIR_DIFFERENCE = 2


class Turns:
    def __init__(self, app: ASGIApp, lines: SharedTable) -> None:
        self.app, self._free, self._waiting, self._lines = app, asyncio.Lock(), 0, lines

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "GET":
            return await self.app(scope, receive, send)

        async def send_fairly(message: Message) -> None:
            # A client stays with the process that accepted it, until it has to connect again.
            is_unfair = self._waiting > self._lines.all.min() + FAIR_DIFFERENCE
            if is_unfair and message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Connection"] = "close"
            await send(message)

        self._count(+1)
        try:
            await self._free.acquire()
        finally:
            self._count(-1)
        turn = asyncio.create_task(asyncio.sleep(LONGEST_TURN))
        turn.add_done_callback(lambda _: self._free.release())
        try:
            await self.app(scope, receive, send_fairly)
        finally:
            turn.cancel()

    def _count(self, change: int) -> None:
        self._waiting += change
        self._lines.own[0] = self._waiting
