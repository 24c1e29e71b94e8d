"""Turns the pipeline's pages into `Recommendation`s, with the reason for each item if asked."""

from collections.abc import Callable, Iterator, Mapping

from recsql.pipeline import Page
from recsql.rows import Recommendation

TitlesOf = Callable[[list[str]], Mapping[str, str]]

HISTORY = "history"  # the reason for an item that the user's own items put in the list
_LEAST_SHARE = 0.1  # of a score, for one item to be named as its cause


def as_rows(page: Page, position: int, why: bool, titles_of: TitlesOf) -> Iterator[Recommendation]:
    for rank, ((item_id, score, title, support), ranking, is_filler) in page.ranked():
        row = Recommendation(
            page.owner, rank, item_id, score, title, ranking.name, support, is_filler
        )
        if why:
            reason, own = _cause(score, ranking.contributions(position, item_id), ranking.baseline)
            own_title = titles_of([own]).get(own) if own else None
            row = row._replace(reason=reason, because=own, because_title=own_title)
        yield row


def _cause(
    score: float, contributions: Mapping[str, float], baseline: str | None
) -> tuple[str | None, str | None]:
    """Why an item has its score, and the one item of the user's, if any, that stands out in that.

    The `baseline` is the reason when the user's items account for under half of the score.
    """
    personal = sum(value for value in contributions.values() if value > 0)
    if not personal or (baseline and personal < score / 2):
        return baseline, None
    most = max(contributions.values())
    if most < _LEAST_SHARE * (max(personal, score) if baseline else personal) * (1 - 1e-9):
        return HISTORY, None
    return HISTORY, min(id_ for id_, value in contributions.items() if value >= most * (1 - 1e-9))
