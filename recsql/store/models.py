"""The list of stored models: finding, choosing and dropping them."""

from typing import NamedTuple

from sqlalchemy import Connection

from recsql.algorithms import ALGORITHMS
from recsql.errors import NotFoundError, RecsqlError
from recsql.resources import sql
from recsql.rows import StoredModel

BUILT_IN = "distance"


class Header(NamedTuple):
    """What a request needs to know of a model without reading what it learned."""

    key: int
    name: str
    shape: str
    shapes: str  # of a blend's members too
    predicts_ratings: bool
    lowest: float | None
    highest: float | None
    ordinal: str | None
    seed: int | None
    trained_at: float | None
    pairs_stored: bool


def find(connection: Connection, name: str | None, user_key: int | None = None) -> Header:
    """The model of this name or, with none, the one that serves this user."""
    parameters = {"name": name, "user_key": user_key}
    row = connection.exec_driver_sql(sql("queries/find_model"), parameters).first()
    if row is not None:
        return Header(*row)
    if name in ALGORITHMS:
        raise NotFoundError(f"{name} has not been trained. Run: recsql train {name}")
    stored = ", ".join(model.name for model in listed(connection))
    raise NotFoundError(f'There is no model "{name}". The stored ones are: {stored}.')


def served(connection: Connection) -> dict[str, str]:
    """The name of the model that serves each user."""
    query = "SELECT user_id, name FROM served_models AS s JOIN models ON model_key = s.served_key"
    return dict(connection.exec_driver_sql(query).all())


def listed(connection: Connection) -> list[StoredModel]:
    rows = connection.exec_driver_sql(sql("queries/list_models"))
    return [StoredModel(name, bool(default), *rest) for name, default, *rest in rows]


def specs(connection: Connection) -> dict[str, str]:
    return {model.name: model.spec for model in listed(connection)}


def use(connection: Connection, name: str) -> None:
    connection.exec_driver_sql("UPDATE state SET default_key = ?", (find(connection, name).key,))


def drop(connection: Connection, name: str) -> None:
    """Remove a model. If it was the default, `distance` is again."""
    key = find(connection, name).key
    require_changeable(connection, name)
    if key == find(connection, None).key:
        use(connection, BUILT_IN)
    delete(connection, key)


def delete(connection: Connection, key: int) -> None:
    connection.exec_driver_sql("DELETE FROM models WHERE served_key = ?", (key,))


def require_changeable(connection: Connection, name: str) -> None:
    if name == BUILT_IN:
        raise RecsqlError(
            f"{BUILT_IN} is built in and always current: it is neither trained nor dropped. "
            "`recsql models` lists the others."
        )
    query = "SELECT 1 FROM experiments WHERE stopped_at IS NULL AND ? IN (model_a, model_b)"
    if connection.exec_driver_sql(query, (name,)).first():
        raise RecsqlError(f"{name} is under test. Run `recsql experiment stop` first.")
