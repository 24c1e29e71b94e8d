"""Other databases, named by SQLAlchemy URLs. No message shows their credentials or parameters."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import URL, exc, make_url

from recsql.errors import BusyError, InputError, ResourceError, first_line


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


@contextmanager
def explained(url: URL, name: str, remedy: str) -> Iterator[None]:
    """Tell a failure of that database, which messages call `name`, in one line."""
    try:
        yield
    except (exc.SQLAlchemyError, ImportError) as error:
        cause = str(getattr(error, "orig", error))
        parameters = (value for values in url.normalized_query.values() for value in values)
        for secret in filter(None, (url.password, *parameters)):
            cause = cause.replace(secret, "***")
        told = f"{name}: {first_line(cause)}."
        if isinstance(error, ImportError | exc.NoSuchModuleError):
            driver = ': pip install "psycopg[binary]"' if url.drivername == "postgresql" else "."
            raise ResourceError(f"{told} Install its driver{driver}") from None
        if cause == "database is locked":
            raise BusyError(f"{told} Try again when its writer is done.") from None
        raise InputError(f"{told} {remedy}") from None
