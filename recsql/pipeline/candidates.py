"""Stage 1: reads a ranking from the top, for as long as a list asks for more."""

from collections.abc import Iterator

from recsql.pipeline.batch import DEEPER, LONGEST_LIST, Entry, Ranking


class Candidates:
    """The top of a ranking is fetched once for the whole batch, when the first list needs it."""

    def __init__(self, batch_size: int, depth: int) -> None:
        self._positions, self._depth = range(batch_size), depth
        self._tops: dict[Ranking, list[list[Entry]]] = {}

    def of(self, ranking: Ranking, position: int) -> Iterator[list[Entry]]:
        """The whole ranking for one list, in ever longer chunks."""
        depth, entries = self._depth, self._top(ranking, position)
        yield entries
        while len(entries) == depth < LONGEST_LIST:
            start, depth = depth, min(depth * DEEPER, LONGEST_LIST)
            (entries,) = ranking.best([position], depth)
            yield entries[start:]

    def _top(self, ranking: Ranking, position: int) -> list[Entry]:
        if not ranking.is_batched:
            return ranking.best([position], self._depth)[0]
        if ranking not in self._tops:
            self._tops[ranking] = ranking.best(self._positions, self._depth)
        return self._tops[ranking][position]
