"""What every request passes through: it is admitted or refused, bounded, and counted."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from time import perf_counter

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from recsql.web import limits
from recsql.web.access import Access
from recsql.web.metrics import Metrics

_HEADERS = [
    (b"cache-control", b"no-store"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
]


@dataclass
class Gate:
    app: ASGIApp
    access: Access
    metrics: Metrics
    refuse: Callable[[Request, Exception], Awaitable[Response]]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began, answered, status, received = perf_counter(), 0.0, 500, 0

        async def bounded_receive() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limits.BODY_BYTES:
                raise HTTPException(
                    413, f"The body is over {limits.BODY_BYTES:,} bytes. Send it in parts."
                )
            return message

        async def marked_send(message: Message) -> None:
            nonlocal answered, status
            if message["type"] == "http.response.start":
                answered, status = perf_counter(), message["status"]
                message["headers"] = message["headers"] + _HEADERS
            await send(message)

        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        request, answer = Request(scope), self.app
        try:
            self.access.require(request)
        except HTTPException as refusal:
            answer = await self.refuse(request, refusal)
        try:
            return await answer(scope, bounded_receive, marked_send)
        finally:
            # Only a route's path is a label: any other would let callers add labels without end.
            route = scope["path"] if "endpoint" in scope else "none"
            self.metrics.count(route, status, (answered or perf_counter()) - began)
