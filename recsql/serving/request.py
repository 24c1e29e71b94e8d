"""A request for lists, with its arguments checked and turned into ids."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from recsql.pipeline import Batch, Options, Ranking, Reserved
from recsql.rows import ListJob
from recsql.store import Filter, Purchase


@dataclass(frozen=True)
class Request:
    options: Options = Options()
    model: str | None = None  # None leaves it to the user's arm in an experiment, or the default
    fallback: str | None = None  # what fills short lists
    new: int = 0  # how many of each n places are for new items
    why: bool = False
    job: ListJob | None = None  # None leaves it to what the request gives

    @property
    def filter(self) -> Filter:
        """The rules that a scorer can apply by itself."""
        return Filter(self.options.only, self.options.exclude)

    def narrowed(self, exclude: Collection[str], purchases: Sequence[Purchase] | None) -> "Request":
        """The request without some more items and, if there are `purchases`, with only those."""
        if not exclude and purchases is None:
            return self
        options = self.options
        if exclude:
            options = replace(options, exclude={*options.exclude, *exclude})
        if purchases is None:
            return replace(self, options=options)
        bought = {item_id for item_id, _, _ in purchases}
        only = bought if options.only is None else bought.intersection(options.only)
        return replace(self, options=replace(options, only=only), fallback=None, new=0)

    def completed(self, batch: Batch, fallback: Ranking | None, new_items: Ranking) -> Batch:
        """The batch with this request's fallback, and its places for new items."""
        n, size = self.options.n, len(batch.owners)
        last_places = Reserved(new_items, lambda place: place % n >= n - self.new, needs_score=True)
        # A fallback knows only items that people have acted on, so new ones fill what it leaves.
        fillers = (*batch.fillers, fallback, new_items) if fallback else batch.fillers
        return replace(batch, fillers=fillers, reserved=[last_places] * size if self.new else ())
