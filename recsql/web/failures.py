"""Tells a failure in one line: as JSON to a program, and as a page to a browser."""

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response

from recsql import BusyError, InputError, NotFoundError, RecsqlError, ResourceError
from recsql.web.access import SIGN_IN
from recsql.web.render import link, page

TOLD = (RecsqlError, HTTPException, RequestValidationError)
_STATUS: dict[type, int] = {InputError: 422, NotFoundError: 404, BusyError: 503, ResourceError: 503}


async def respond(request: Request, error: Exception) -> Response:
    status, detail, headers = _STATUS.get(type(error), 500), str(error), {}
    if isinstance(error, HTTPException):
        status, detail, headers = error.status_code, error.detail, dict(error.headers or {})
    elif isinstance(error, RequestValidationError):
        status, detail = 422, _first_fault(error)
    if status == 503:
        headers["Retry-After"] = "1" if isinstance(error, BusyError) else "60"
    detail = detail.encode(errors="backslashreplace").decode()  # it may quote half a character
    path = request.scope["path"]
    if path.startswith("/api/") or "text/html" not in request.headers.get("accept", ""):
        return JSONResponse({"detail": detail}, status, headers)
    if status == 401:
        query = request.scope["query_string"].decode("latin-1")
        return RedirectResponse(link(SIGN_IN, then=f"{path}?{query}".removesuffix("?")), 303)
    return page(request, "failure", {"status": status, "detail": detail}, status, headers)


def _first_fault(error: RequestValidationError) -> str:
    fault = error.errors()[0]
    source, *place = fault["loc"]
    if fault["type"] == "json_invalid":
        return f"The body is not JSON at character {place[0]}: {fault['ctx']['error']}."
    if isinstance(fault.get("input"), bytes):
        return "The body was not sent as JSON. Send it with Content-Type: application/json."
    row = f", row {place.pop(0) + 1:,}" if place and isinstance(place[0], int) else ""
    key = f", {str(place[0])[:60]}" if place else ""
    cause = "There is no such key" if fault["type"] == "extra_forbidden" else fault["msg"]
    return f"In the {source}{row}{key}: {cause}. See /openapi.json."
