"""Stage 3: puts one list together from the model's ranking and those that complete it."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, count, repeat

from recsql.pipeline.batch import Batch, Entry, Ranking
from recsql.pipeline.candidates import Candidates
from recsql.pipeline.rules import Rules

Pick = tuple[Entry, Ranking, bool]
"""An item of a list, the ranking that it came from, and whether it only fills the list."""


def fill(batch: Batch, position: int, candidates: Candidates, rules: Rules) -> Iterator[Pick]:
    """The whole list, of which a page is a slice."""

    def picks(ranking: Ranking, is_filler: bool = False, scored: bool = False) -> Iterator[Pick]:
        chunks = candidates.of(ranking, position)
        entries = rules.admitted(_with_scores(chunks) if scored else chunks)
        return zip(entries, repeat(ranking), repeat(is_filler))

    whole = picks(batch.model)
    if batch.fillers:
        whole = chain(whole, *(picks(ranking, is_filler=True) for ranking in batch.fillers))
    if batch.reserved and (reserved := batch.reserved[position]):
        second = picks(reserved.ranking, scored=reserved.needs_score)
        whole = _interleaved(whole, second, reserved.has_place)
    if batch.stand_ins:
        whole = _first_not_empty([whole, *map(picks, batch.stand_ins)])
    return whole


def _with_scores(chunks: Iterable[list[Entry]]) -> Iterator[list[Entry]]:
    """A ranking as far as its scores are not 0."""
    for entries in chunks:
        yield (scored := [entry for entry in entries if entry[1]])
        if len(scored) < len(entries):
            return


def _interleaved(
    first: Iterator[Pick], second: Iterator[Pick], is_for_second: Callable[[int], bool]
) -> Iterator[Pick]:
    """Once either runs out, the other takes its places."""
    for place in count():
        due, other = (second, first) if is_for_second(place) else (first, second)
        if (pick := next(due, None) or next(other, None)) is None:
            return
        yield pick


def _first_not_empty(lists: Iterable[Iterator[Pick]]) -> Iterator[Pick]:
    for picks in lists:
        if first := next(picks, None):
            yield first
            yield from picks
            return
