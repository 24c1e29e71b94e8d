"""Every user's list for the `again` job, scored by arrays."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from recsql import pipeline
from recsql.core.scoring import Scorer
from recsql.messages.progress import Progress
from recsql.pipeline.array_ranking import ArrayRanking
from recsql.rows import Recommendation
from recsql.serving import array_models, jobs, rankings
from recsql.serving.reasons import as_rows
from recsql.serving.request import Request
from recsql.serving.snapshot import Snapshot
from recsql.store import Store


def all_purchases(store: Store, request: Request, progress: Progress) -> Iterator[Recommendation]:
    """It reads all that it needs before it returns, so the lists can outlive the transaction."""
    model = jobs.again_model(store, request.model)
    snapshot = Snapshot(store, with_log=bool(model and model.reads_times))
    scorer = model and Scorer(replace(snapshot.model(model), repeats=True), snapshot.data)
    purchases = [*map(store.history.purchases, snapshot.users.ids)]
    turned_down = store.events.all_turned_down()
    tags = store.catalogue.tags() if request.options.max_per_tag else {}

    def rows() -> Iterator[Recommendation]:
        for user, bought in enumerate(purchases):  # each has a filter of their own, so no batches
            progress("Listing", user + 1, len(purchases))
            own, sources = request.narrowed((), bought), [rankings.by_purchases(bought)]
            if model and scorer and bought:
                allowed = array_models.allowed(own.filter, snapshot.items, None)
                scored = scorer, np.array([user], np.int32), allowed, snapshot.names
                sources.insert(0, ArrayRanking(model.name, *scored, model.baseline))
            batch = pipeline.Batch(
                [snapshot.users.ids[user]],
                sources[0],
                fillers=sources[1:],
                barred=turned_down,
                tags_of=lambda item_ids: tags,
            )
            (page,) = pipeline.run(batch, own.options)
            yield from as_rows(page, 0, request.why, snapshot.names.titles_of)

    return rows()
