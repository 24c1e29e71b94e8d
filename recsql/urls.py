"""Connects to external databases by SQLAlchemy URL, and keeps their credentials out of messages."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import URL, Connection, NullPool, create_engine, exc, make_url

from recsql.errors import BusyError, InputError, ResourceError, first_line

_SECRET_PARAMETER = re.compile("pass|pwd|secret|token|key|credential|odbc_connect|dsn", re.I)


def as_url(text: str) -> URL:
    """Parse a database URL. The error does not quote it, because it may hold a password."""
    try:
        url = make_url(text)
    except (exc.ArgumentError, ValueError):
        url = None
    # After an unescaped @, the rest of a password is parsed as the host, which messages show.
    if url is None or "@" in f"{url.host}{url.database if url.host else ''}":
        raise InputError(
            "The database URL is not valid. Write it as postgresql://user:password@host/database, "
            "with any @ in the password as %40, or as sqlite:///file.db."
        )
    # Many hosting providers give URLs that start with postgres://, which SQLAlchemy rejects.
    return url.set(drivername="postgresql") if url.drivername == "postgres" else url


def name_of(url: URL) -> str:
    """The URL as messages show it: without the user, password, port or query parameters."""
    return f"{url.drivername}://{url.host or ''}/{url.database or ''}"


def connect(url: URL, **engine_options: Any) -> Connection:
    if url.get_driver_name() == "psycopg":
        engine_options["connect_args"] = {
            # No prepared statements: PgBouncer would pass them on to the connection's next client.
            "prepare_threshold": None,
            # The default is the database's encoding. If that is SQL_ASCII, psycopg returns bytes.
            "client_encoding": url.query.get("client_encoding", "utf8"),
        }
    return create_engine(url, poolclass=NullPool, **engine_options).connect()


@contextmanager
def explained(url: URL, name: str, remedy: str) -> Iterator[None]:
    """Turn a database or driver error inside the block into a one-line recsql error.

    The message starts with `name` and has the URL's secrets masked. It ends with `remedy`, unless
    the cause is a missing driver or a locked database, which have their own advice.
    """
    try:
        yield
    except (exc.SQLAlchemyError, ImportError) as error:
        cause = _masked(str(getattr(error, "orig", error)), url)
        message = f"{name}: {first_line(cause)}."
        if isinstance(error, ImportError | exc.NoSuchModuleError):
            driver = ': pip install "psycopg[binary]"' if url.drivername == "postgresql" else "."
            raise ResourceError(f"{message} Install its driver{driver}") from None
        if cause == "database is locked":
            raise BusyError(f"{message} Try again when its writer is done.") from None
        raise InputError(f"{message} {remedy}") from None


def _masked(message: str, url: URL) -> str:
    """Replace the URL's password and secret query parameters with *** in a message.

    Only whole words are replaced, so that the password "1" does not garble the address 127.0.0.1.
    """
    secrets = [url.password or ""]
    for name, values in url.normalized_query.items():
        secrets += values if _SECRET_PARAMETER.search(name) else ()
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        message = re.sub(rf"(?<!\w)(?<!\d\.){re.escape(secret)}(?!\w|\.\d)", "***", message)
    return message
