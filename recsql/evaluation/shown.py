"""The lists that test users would be shown: a model's, after the pipeline's rules and fill."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from recsql import pipeline
from recsql.algorithms import build
from recsql.core.scoring import Lists, Scorer
from recsql.evaluation.splits import Split
from recsql.pipeline.array_ranking import ArrayRanking, ItemNames


@dataclass(frozen=True)
class Shown:
    """The options of `recommend` that change which items a list holds."""

    max_per_tag: int | None = None
    fallback: str | None = None  # trained on the same data as the model

    def lists(self, scorer: Scorer, split: Split, k: int) -> Lists:
        """A list for each test user. One with no training rating has only the fallback's items."""
        train, tested = split.train, split.test.user_counts > 0
        users = np.flatnonzero(tested if self.fallback else tested & split.warm).astype(np.int32)
        ids = [*map(str, range(train.n_items))]  # an item's number serves as its id
        names = ItemNames(ids, {}, lambda item_ids: {})
        tags = defaultdict(list)
        for item, tag in train.item_tags.tolist() if self.max_per_tag else ():
            tags[ids[item]].append(str(tag))

        fallbacks = []
        if self.fallback:
            fallback = build(self.fallback, {"repeats": split.repeats}).fit(train)
            fallbacks.append(Scorer(fallback, train))
        model, *fillers = (
            ArrayRanking("", each, users, split.candidates, names) for each in (scorer, *fallbacks)
        )
        batch = pipeline.Batch([None] * len(users), model, fillers, tags_of=lambda item_ids: tags)
        pages = pipeline.run(batch, pipeline.Options(k, max_per_tag=self.max_per_tag))
        rows = [
            (user, int(item_id), score, support, rank)
            for user, page in zip(users.tolist(), pages, strict=True)
            for rank, ((item_id, score, _, support), _, _) in page.ranked()
        ]
        table = np.array(rows, [("", kind) for kind in "iidqq"])
        return Lists(*(np.ascontiguousarray(table[name]) for name in table.dtype.names or ()))


AS_RANKED = Shown()
