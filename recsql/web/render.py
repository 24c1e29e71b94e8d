"""Fills the templates. A page is one response, with no script and nothing more to fetch."""

from base64 import b64encode
from collections.abc import Mapping
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import HTMLResponse

_FOLDER = Path(__file__).with_name("templates")
_STYLE = (_FOLDER / "style.css").read_text("utf-8")
_STYLE_HASH = b64encode(sha256(_STYLE.encode()).digest()).decode()
_HEADERS = {
    "Content-Security-Policy": (
        f"default-src 'none'; style-src 'sha256-{_STYLE_HASH}'; img-src data:; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",
}


def link(path: str, **parameters: Any) -> str:
    given = {name: value for name, value in parameters.items() if value is not None}
    return f"{path}?{urlencode(given, doseq=True)}".removesuffix("?")


def page(
    request: Request,
    name: str,
    values: Mapping[str, Any],
    status: int = 200,
    headers: Mapping[str, str] = {},
) -> HTMLResponse:
    shared = {"path": request.scope["path"], "signs_in": request.app.state.access.needs_key}
    text = _TEMPLATES.get_template(f"{name}.html").render(**shared, **values)
    return HTMLResponse(text, status, _HEADERS | dict(headers))


def _number(value: float | None) -> str:
    """Whole numbers in full, and others to three places or three digits."""
    if value is None:
        return "–"
    if abs(value) >= 1e12 or 0 < abs(value) < 0.1:
        return f"{value:#.3g}"
    return f"{value:,.{3 if value % 1 and abs(value) < 100 else 0}f}"


def _date(seconds: float | None) -> str:
    try:
        return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d}"  # type: ignore[arg-type]
    except (TypeError, ValueError, OverflowError, OSError):
        return "–"


_TEMPLATES = Environment(
    loader=FileSystemLoader(_FOLDER),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.globals |= {"link": link, "style": _STYLE}
_TEMPLATES.filters |= {"number": _number, "date": _date}
