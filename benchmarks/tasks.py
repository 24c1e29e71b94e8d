"""The words in which the tables of jobs are written."""

import shlex
from dataclasses import dataclass, replace

from benchmarks.runner import FRESH, Command, Task

# Importing the store for these would add its memory to the peak of every child process.
BUILT_IN = ("distance", "affinity", "trending")


@dataclass(frozen=True)
class Job:
    name: str  # for --only
    what: str
    tasks: tuple[Task, ...]  # recsql's first


def job(name: str, what: str, *tasks: Task) -> Job:
    return Job(name, what, tasks)


def commands(*lines: str) -> tuple[Command, ...]:
    return tuple(("recsql", *shlex.split(line)) for line in lines)


def database(*models: str) -> tuple[Command, ...]:
    """What makes the shared database, with these models in it."""
    trained = (f"train {model}" for model in models if model not in BUILT_IN)
    return commands("import ratings.csv", *trained)


def from_nothing(*lines: str, cold: bool = False) -> Task:
    """recsql commands on a new database. Their times add up."""
    return Task(commands(*(f"--db {FRESH} {line}" for line in lines)), cold=cold)


def cli(line: str, *models: str, before: str = "", after: str = "") -> Task:
    """A recsql command on the shared database, which `after` leaves as it was."""
    return Task(
        commands(line),
        needs=database(*models),
        before=commands(*filter(None, [before])),
        after=commands(*filter(None, [after])),
    )


def train(spec: str) -> Task:
    return cli(f"train {spec} --name trial", after="drop trial")


def warm(setup: str, statement: str, before: str = "", after: str = "") -> Task:
    """A Python statement, without the start of the process and the setup."""
    return Task((("benchmarks.probe", setup, statement, before, after),), inner=True)


def api(statement: str, *models: str, setup: str = "", before: str = "", after: str = "") -> Task:
    """A statement on `api`, a Recommender of the shared database."""
    setup = f"from recsql import Recommender; api = Recommender(); {setup}"
    return replace(warm(setup, statement, before, after), needs=database(*models))


def bare(statement: str, *models: str, before: str = "", after: str = "") -> Task:
    """A statement on `db`, a plain sqlite3 connection that commits each write."""
    setup = "import sqlite3; db = sqlite3.connect('recsql.db', isolation_level=None)"
    return replace(warm(setup, statement, before, after), needs=database(*models))


def select(query: str, parameter: str = "") -> str:
    return f"db.execute({query!r}, [{parameter}]).fetchall()"


def view_list(user: str) -> str:
    order = "ORDER BY round(score, 9) DESC, support DESC LIMIT 10"
    return select(f"SELECT item_id, score FROM recommendations WHERE user_id = ? {order}", user)


def write(user: str, then: str = "") -> Task:
    """A new rating through a plain connection. One that was in its place is put back."""
    insert = "'INSERT INTO ratings (user_id, item_id, rating) VALUES (?, ?, ?)'"
    delete = "DELETE FROM ratings WHERE user_id = ? AND item_id = ?"
    take_out = select(f"{delete} RETURNING user_id, item_id, rating", f"{user}, item")
    return bare(
        f"db.execute({insert}, [{user}, item, rating]); {then}",
        before=f"old = {take_out}",
        after=f"{take_out}; db.executemany({insert}, old)",
    )
