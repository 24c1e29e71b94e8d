"""The one way from scores to lists: candidates, rules, fill, page.

A user's list, everyone's lists, an item's neighbors, `publish` and `evaluate` all describe what
they want as a `Batch`, and call `run`. Nothing here opens the database, and nothing but
`array_ranking.py` needs NumPy.
"""

from collections.abc import Iterator

from recsql.pipeline.batch import Batch, Entry, Options, Ranking, Reserved
from recsql.pipeline.candidates import Candidates
from recsql.pipeline.fill import fill
from recsql.pipeline.page import Page, page
from recsql.pipeline.rules import Rules

__all__ = ["Batch", "Entry", "Options", "Page", "Ranking", "Reserved", "run"]


def run(batch: Batch, options: Options) -> Iterator[Page]:
    """A page for each owner of the batch, in order.

    The stages are lazy, so a ranking is read only as deep as the page needs. Each decides on an
    item from the items before it alone, so consecutive pages have no gaps and no repeats.
    """
    candidates = Candidates(len(batch.owners), options.depth)
    for position, owner in enumerate(batch.owners):
        rules = Rules(batch, owner, options)
        yield page(owner, fill(batch, position, candidates, rules), options)
