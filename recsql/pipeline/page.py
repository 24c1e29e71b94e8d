"""Stage 4: cuts out the part of a list that was asked for."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from recsql.pipeline.batch import Options
from recsql.pipeline.fill import Pick


class Page(NamedTuple):
    owner: str | None
    first_rank: int  # from 1
    picks: list[Pick]

    def ranked(self) -> Iterator[tuple[int, Pick]]:
        return enumerate(self.picks, self.first_rank)


def page(owner: str | None, whole: Iterator[Pick], options: Options) -> Page:
    picks = islice(whole, options.offset, options.offset + options.n)
    return Page(owner, options.offset + 1, [*picks])
