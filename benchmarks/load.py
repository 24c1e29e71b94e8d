"""A steady load on `recsql serve`, through a refresh and an import, until the server is killed.

Requests are sent by the clock, whether or not earlier ones have been answered, and each is timed
from when it was due.
"""

import asyncio
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from time import perf_counter
from urllib.parse import quote

import numpy as np

from benchmarks import markdown
from benchmarks.client import Client, server
from recsql import Recommender

WRITES = 0.1  # their share of the requests
IMPORTED_USERS = 100  # new ones, each with the ratings of an old one
QUIET = "quiet"
RECSQL = ("recsql", "--db", "recsql.db")  # whatever RECSQL_DB says


@dataclass
class Outcome:
    # By what was running and whether it is a write: the status and seconds of each request.
    answers: dict[tuple[str, bool], list[tuple[int, float]]] = field(
        default_factory=lambda: defaultdict(list)
    )
    memory: list[float] = field(default_factory=list)  # bytes, at ten even steps
    acknowledged: dict[tuple[str, str], float] = field(default_factory=dict)
    lost: int = 0


def run(seconds: int, rate: int) -> Outcome:
    """On the recsql.db of the current folder."""
    with Recommender() as recommender:
        ratings = [*recommender.export()]
    users, items, values = (sorted({*column}) for column in [*zip(*ratings, strict=True)][:3])
    copied = set(Random(0).sample(users, min(IMPORTED_USERS, len(users))))
    lines = (f"new{user},{item},{value}\n" for user, item, value, _ in ratings if user in copied)
    Path("more.csv").write_text("user,item,rating\n" + "".join(lines))
    del ratings

    with server(*RECSQL, "serve", "--port", "0") as (process, port):
        load = _Load(Client(port), users, items, values)
        asyncio.run(load.run(seconds, rate, process))
    with Recommender() as recommender:
        query = "SELECT rating FROM ratings WHERE user_id = ? AND item_id = ?"
        for pair, rating in load.outcome.acknowledged.items():
            load.outcome.lost += recommender.sql(query, *pair).rows != [(rating,)]
    return load.outcome


class _Load:
    def __init__(self, client: Client, users: list, items: list, values: list) -> None:
        self.client, self.users, self.items, self.values = client, users, items, values
        self.random, self.phase, self.outcome = Random(0), QUIET, Outcome()
        self.sent: set[tuple[str, str]] = set()
        self.killed = False

    async def run(self, seconds: int, rate: int, process: subprocess.Popen[str]) -> None:
        await self.client.ask("/healthz")
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self.command(seconds / 3, "refresh"))
            tasks.create_task(self.command(2 * seconds / 3, "import", "more.csv"))
            began = perf_counter()
            for number in range(seconds * rate):
                due = began + number / rate
                await asyncio.sleep(max(due - perf_counter(), 0))
                tasks.create_task(self.request(due))
                if number % (seconds * rate // 10) == seconds * rate // 20:
                    tasks.create_task(self.note_memory())
            self.killed = True
            process.kill()

    async def request(self, due: float) -> None:
        choose, phase, status = self.random.choice, self.phase, 0
        pair, rating = (choose(self.users), choose(self.items)), choose(self.values)
        writes = self.random.random() < WRITES and pair not in self.sent
        with suppress(OSError, EOFError):
            if writes:
                self.sent.add(pair)
                row = {"user_id": pair[0], "item_id": pair[1], "rating": rating}
                status, _ = await self.client.ask("/api/ratings", [row])
            else:
                status, _ = await self.client.ask(f"/api/recommend?user={quote(pair[0])}")
        if writes and status == 200:
            self.outcome.acknowledged[pair] = rating
        if status or not self.killed:
            self.outcome.answers[phase, writes].append((status, perf_counter() - due))

    async def command(self, delay: float, *arguments: str) -> None:
        await asyncio.sleep(delay)
        self.phase = f"during `{arguments[0]}`"
        command = [sys.executable, "-m", *RECSQL, *arguments]
        await asyncio.to_thread(subprocess.run, command, check=True, capture_output=True)
        self.phase = QUIET

    async def note_memory(self) -> None:
        _, text = await self.client.ask("/metrics")
        self.outcome.memory += map(float, re.findall(rb"\nprocess_resident_\w+ (\S+)", text))


def report(outcome: Outcome) -> Iterator[str]:
    yield markdown.header("Requests", "Count", "Failed", "Median", "99th percentile", "Slowest")
    rows = {"All": [answer for answers in outcome.answers.values() for answer in answers]}
    for (phase, writes), answers in sorted(outcome.answers.items(), key=lambda row: row[0][1]):
        rows[f"{'Writes' if writes else 'Lists'}, {phase}"] = answers
    for name, answers in rows.items():
        statuses, times = np.array(answers).T
        figures = map(markdown.duration, np.percentile(times, [50, 99, 100]))
        yield markdown.row(name, f"{len(times):,}", f"{(statuses != 200).sum():,}", *figures)
    yield f"\nThe server's memory, in MB: {', '.join(f'{n / 1e6:.0f}' for n in outcome.memory)}."
    yield f"Of {len(outcome.acknowledged):,} acknowledged writes, `kill -9` lost {outcome.lost}."
