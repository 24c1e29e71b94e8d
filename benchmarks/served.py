"""`served WHO SPEC` prints the seconds for each list that recsql's server gets out of WHO."""

import asyncio
import json
import random
import sys
from pathlib import Path
from time import perf_counter
from typing import Any, cast

from benchmarks import peers
from benchmarks.client import HOST, Client, server
from recsql.rows import Recommendation

CLIENTS = 4
WARMING, MEASURING = 1.0, 4.0  # seconds


class PeerRecommender:
    """As much of a `Recommender` as a list needs. A peer has no titles, and gives no scores."""

    def __init__(self, who: str, spec: str) -> None:
        self._peer, self._spec = peers.read(who).fit(spec), spec

    def recommend(self, user: str, **_: Any) -> list[Recommendation]:
        ranked = enumerate(self._peer.top(user), 1)
        return [Recommendation(user, at, item, 0.0, None, self._spec, 0) for at, item in ranked]


def serve_peer(who: str, spec: str) -> None:
    from recsql.web.server import listening, serve

    recommender = cast(Any, PeerRecommender(who, spec))
    with listening(HOST, 0, None) as listener:
        print(f"http://{HOST}:{listener.getsockname()[1]}", flush=True)
        serve(recommender, None, listener)


async def seconds_a_list(client: Client, model: str, duration: float) -> float:
    users, began = Path("users.txt").read_text().split(), perf_counter()

    async def keep_asking(seed: int) -> int:
        choose, count = random.Random(seed).choice, 0
        while perf_counter() < began + duration:
            status, body = await client.ask(f"/api/recommend?user={choose(users)}&model={model}")
            if status != 200:
                raise SystemExit(json.loads(body)["detail"])
            count += 1
        return count

    counts = await asyncio.gather(*map(keep_asking, range(CLIENTS)))
    return (perf_counter() - began) / sum(counts)


async def main(who: str, spec: str) -> None:
    own = ("recsql", "serve", "--port", "0")
    with server(*own if who == "recsql" else ("benchmarks.served", who, spec, "serve")) as (
        _,
        port,
    ):
        client = Client(port)
        await seconds_a_list(client, spec, WARMING)
        print(await seconds_a_list(client, spec, MEASURING))


if __name__ == "__main__":
    if sys.argv[3:]:
        serve_peer(*sys.argv[1:3])
    else:
        asyncio.run(main(*sys.argv[1:]))
