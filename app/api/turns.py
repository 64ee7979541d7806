"""Lets reads run one after another, in the order in which they came.

Python runs one thread at a time. Twenty that contend for it take three times as long in all, and
each waits for the other nineteen.
"""

import asyncio

from starlette.types import ASGIApp, Receive, Scope, Send

LONGEST_TURN = 0.025
"""Seconds. A read that is slow, or that waits, goes on beside those that follow it."""


class Turns:
    def __init__(self, app: ASGIApp) -> None:
        self.app, self._free = app, asyncio.Lock()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "GET":
            return await self.app(scope, receive, send)
        await self._free.acquire()
        turn = asyncio.create_task(asyncio.sleep(LONGEST_TURN))
        turn.add_done_callback(lambda _: self._free.release())
        try:
            await self.app(scope, receive, send)
        finally:
            turn.cancel()
