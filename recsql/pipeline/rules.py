"""Stage 2: decides which candidates a list may take. Every rule is enforced here.

Rankings also apply `only` and `exclude` themselves, but just for speed: a strict filter would
otherwise make this stage read most of the catalogue.
"""

from collections import Counter
from collections.abc import Iterable, Iterator

from recsql.pipeline.batch import Batch, Entry, Options


class Rules:
    """The rules of one list. They remember what it has taken, from whichever ranking."""

    def __init__(self, batch: Batch, owner: str | None, options: Options) -> None:
        self._options, self._tags_of = options, batch.tags_of
        self._taken = set(batch.barred.get(owner or "", ()))
        self._tag_counts: dict[str, int] = Counter() if options.max_per_tag else {}

    def admitted(self, chunks: Iterable[list[Entry]]) -> Iterator[Entry]:
        """The candidates that pass. Each counts as taken once it has been yielded."""
        options, taken, tag_counts = self._options, self._taken, self._tag_counts
        only, exclude = options.only, options.exclude
        for entries in chunks:
            tags = self._tags_of([entry[0] for entry in entries]) if options.max_per_tag else {}
            for entry in entries:
                item_id = entry[0]
                if item_id in taken or item_id in exclude:
                    continue
                if only is not None and item_id not in only:
                    continue
                if item_id in tags:
                    if any(tag_counts[tag] == options.max_per_tag for tag in tags[item_id]):
                        continue
                    for tag in tags[item_id]:
                        tag_counts[tag] += 1
                taken.add(item_id)
                yield entry
