"""Other databases, named by SQLAlchemy URLs. No message shows their credentials."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import URL, Connection, NullPool, create_engine, exc, make_url

from recsql.errors import BusyError, InputError, ResourceError, first_line

_SECRET_PARAMETER = re.compile("pass|pwd|secret|token|key|credential|odbc_connect|dsn", re.I)


def as_url(text: str) -> URL:
    try:
        url = make_url(text)
    except (exc.ArgumentError, ValueError):
        url = None
    # An @ in a password would put the rest of it in the host's name, and so in messages.
    if url is None or "@" in f"{url.host}{url.database if url.host else ''}":
        raise InputError(
            "The database URL is not valid. Write it as postgresql://user:password@host/database, "
            "with any @ in the password as %40, or as sqlite:///file.db."
        )
    # Many hosts hand out this spelling, which SQLAlchemy does not know.
    return url.set(drivername="postgresql") if url.drivername == "postgres" else url


def name_of(url: URL) -> str:
    return f"{url.drivername}://{url.host or ''}/{url.database or ''}"


def connect(url: URL, **engine_options: Any) -> Connection:
    if url.get_driver_name() == "psycopg":
        engine_options["connect_args"] = {
            # PgBouncer would hand our prepared statements to its next client.
            "prepare_threshold": None,
            # The default is the database's own, and for SQL_ASCII psycopg then returns bytes.
            "client_encoding": url.query.get("client_encoding", "utf8"),
        }
    return create_engine(url, poolclass=NullPool, **engine_options).connect()


@contextmanager
def explained(url: URL, name: str, remedy: str) -> Iterator[None]:
    """Tell a failure of that database, which messages call `name`, in one line."""
    try:
        yield
    except (exc.SQLAlchemyError, ImportError) as error:
        cause = _masked(str(getattr(error, "orig", error)), url)
        told = f"{name}: {first_line(cause)}."
        if isinstance(error, ImportError | exc.NoSuchModuleError):
            driver = ': pip install "psycopg[binary]"' if url.drivername == "postgresql" else "."
            raise ResourceError(f"{told} Install its driver{driver}") from None
        if cause == "database is locked":
            raise BusyError(f"{told} Try again when its writer is done.") from None
        raise InputError(f"{told} {remedy}") from None


def _masked(message: str, url: URL) -> str:
    """Only where a secret stands whole: the password 1 is no part of 127.0.0.1."""
    secrets = [url.password or ""]
    for name, values in url.normalized_query.items():
        secrets += values if _SECRET_PARAMETER.search(name) else ()
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        message = re.sub(rf"(?<!\w)(?<!\d\.){re.escape(secret)}(?!\w|\.\d)", "***", message)
    return message
