"""Makes one list of a user's rankings: filled, varied, with new items, cut to a page, explained."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import chain, islice

from recsql.rows import Recommendation
from recsql.serving.request import FURTHER, LONGEST_LIST, NEW, Request, Scored
from recsql.store import Entry

TagsOf = Callable[[Sequence[str]], Mapping[str, Collection[str]]]
TitlesOf = Callable[[Sequence[str]], Mapping[str, str]]
Ranked = Iterator[tuple[str | None, bool, Entry]]
"""Entries, each after its ranking (None is the model's) and whether it only fills the list."""


def arranged(
    scored: Scored, request: Request, tags_of: TagsOf, titles_of: TitlesOf
) -> Iterator[Recommendation]:
    """Each step looks only at what comes before an item, so pages have no gaps or repeats."""
    end = request.offset + request.n
    listed = set(scored.turned_down)
    shown: Counter[str] = Counter()

    def ranking(by: str | None, filler: bool = False) -> Ranked:
        """Those of its items that the list can take by the time it comes to them."""
        start, depth = 0, request.depth
        while True:
            entries = scored.best(by, depth)[start:]
            tags = tags_of([entry[0] for entry in entries]) if request.max_per_tag else {}
            for entry in entries:
                if by == NEW and not filler and not entry[1]:
                    return  # a place for new items goes only to one that suits the user
                own = tags.get(entry[0], ())
                if entry[0] in listed or (
                    own and max(shown[tag] for tag in own) == request.max_per_tag
                ):
                    continue
                listed.add(entry[0])
                if own:
                    shown.update(own)
                yield by, filler, entry
            if start + len(entries) < depth:
                return
            start, depth = depth, min(depth * FURTHER, LONGEST_LIST)

    # A fallback knows only items that people have acted on, so new ones fill what it leaves.
    fillers = (request.fallback, NEW) if request.fallback else ()
    usual = chain(ranking(None), *(ranking(by, filler=True) for by in fillers))
    whole = _with_new(usual, ranking(NEW), request) if request.new else usual
    page = enumerate(islice(whole, request.offset, end), request.offset + 1)
    for rank, (by, filler, (item_id, score, title, support)) in page:
        row = Recommendation(
            scored.user_id, rank, item_id, score, title, by or scored.model, support, filler
        )
        if request.why and by is None and (own := _largest(scored.contributions(item_id))):
            row = row._replace(because=own, because_title=titles_of([own]).get(own))
        yield row


def _with_new(usual: Ranked, new: Ranked, request: Request) -> Ranked:
    """The last places of each n go to new items, while there are any."""
    while True:
        count = 0
        for entry in islice(usual, request.n - request.new):
            count += 1
            yield entry
        for entry in islice(chain(new, usual), request.new):
            count += 1
            yield entry
        if not count:
            return


def _largest(contributions: Mapping[str, float]) -> str | None:
    """Of those that are positive and equal but for rounding, the first by id."""
    most = max(contributions.values(), default=0)
    return min(
        (id_ for id_, each in contributions.items() if each >= most * (1 - 1e-9) > 0), default=None
    )
