"""Turns the pipeline's pages into `Recommendation`s, with the reason for each item if asked."""

from collections.abc import Callable, Iterator, Mapping

from recsql.pipeline import Page
from recsql.rows import Recommendation

TitlesOf = Callable[[list[str]], Mapping[str, str]]


def as_rows(page: Page, position: int, why: bool, titles_of: TitlesOf) -> Iterator[Recommendation]:
    for rank, ((item_id, score, title, support), ranking, is_filler) in page.ranked():
        row = Recommendation(
            page.owner, rank, item_id, score, title, ranking.name, support, is_filler
        )
        if why and not is_filler and (own := _largest(ranking.contributions(position, item_id))):
            row = row._replace(because=own, because_title=titles_of([own]).get(own))
        yield row


def _largest(contributions: Mapping[str, float]) -> str | None:
    """The item with the largest positive contribution. Of those that tie, the first by id."""
    most = max(contributions.values(), default=0)
    return min(
        (id_ for id_, each in contributions.items() if each >= most * (1 - 1e-9) > 0), default=None
    )
