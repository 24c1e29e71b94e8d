"""Who may ask: programs with the key, browsers that have signed in, and no other web site."""

import re
from contextlib import suppress
from hmac import compare_digest
from ipaddress import ip_address
from urllib.parse import urlsplit

from itsdangerous import TimestampSigner
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection

SIGN_IN = "/sign-in"
OPEN_PATHS = ("/healthz", SIGN_IN)
COOKIE, COOKIE_SECONDS = "recsql", 7 * 86_400


class Access:
    def __init__(self, key: str | None) -> None:
        self._key = key
        self._signer = TimestampSigner(key or "", salt="sign-in")

    @property
    def needs_key(self) -> bool:
        return bool(self._key)

    def is_key(self, given: bytes) -> bool:
        return bool(self._key and compare_digest(given.strip(), self._key.encode()))

    def new_cookie(self) -> str:
        """Proof of having had the key. It lasts until it is old, or the key changes."""
        return self._signer.sign("in").decode()

    def require(self, request: HTTPConnection) -> None:
        """Raises the `HTTPException` that refuses a request."""
        headers, path = request.headers, request.scope["path"]
        host, reads = headers.get("host", ""), request.scope["method"] in ("GET", "HEAD")
        # Another site can point its own name at this machine, but cannot then show the key.
        if not self._key and not is_loopback(_name_in(host)):
            raise HTTPException(
                403, "With no key, the Host must be localhost. For another, set RECSQL_API_KEY."
            )
        # Browsers name the origin of all but plain links and embedded things, and mark those.
        origin = headers.get("origin", f"://{host}").partition("://")[2]
        # A proxy may leave the port out of Host, as nginx's $host does. A page on another port
        # would lack the key; with no key, the browser must say that the page is ours.
        any_port = self._key or headers.get("sec-fetch-site") == "same-origin"
        foreign = origin != host and not (any_port and re.sub(r":\d+$", "", origin) == host)
        embedded = headers.get("sec-fetch-dest") != "document"
        if foreign or (headers.get("sec-fetch-site") in ("cross-site", "same-site") and embedded):
            raise HTTPException(
                403, "Another web site's pages may not ask this. Ask from that site's server."
            )
        if not self._key or path in OPEN_PATHS:
            return
        scheme, _, token = headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and self.is_key(token.encode("latin-1")):
            return
        if not (reads and self._signer.validate(request.cookies.get(COOKIE, ""), COOKIE_SECONDS)):
            raise HTTPException(
                401,
                "The key is missing or wrong. Send it as Authorization: Bearer KEY.",
                {"WWW-Authenticate": "Bearer"},
            )


def is_loopback(name: str) -> bool:
    with suppress(ValueError):
        return ip_address(name).is_loopback
    return name == "localhost"


def _name_in(host: str) -> str:
    with suppress(ValueError):
        return urlsplit(f"//{host}").hostname or ""
    return ""
