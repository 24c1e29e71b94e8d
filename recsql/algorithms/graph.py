"""Short random walks over users, items and tags."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from scipy.sparse import csr_array, diags_array, vstack

from recsql.core.dataset import Dataset
from recsql.core.parallel import in_parallel, spans
from recsql.core.ratings import Floats, Indices, Mask
from recsql.core.score_rows import BLOCK, Rows, Sparse, barring, pick_best
from recsql.core.shapes import ItemWeights
from recsql.fitting.grades import interest
from recsql.fitting.settings import Bounds, Count, Share
from recsql.progress import Progress, silent

Exponent = Annotated[float, Bounds(0, 2)]


@dataclass(frozen=True)
class Graph:
    """Walk from a user's items through users and tags to others: RP3β (Paudel et al., 2016).

    w(j, i) = sum over users and tags v of (P(j -> v) * P(v -> i)) ** alpha / degree(i) ** beta
    score(u, i) = sum(w(j, i) * grade(r(u, j))), over u's items j

    A rating's edge weighs its grade and a tag's edge `content`. Each item keeps its k strongest
    walks out. An item with tags and no ratings also keeps its k strongest walks in, so that it
    can be reached. It only ranks.
    """

    k: Count = 200
    alpha: Annotated[float, Bounds(0, 2, strict=True)] = 0.6
    beta: Exponent = 0.35  # the penalty on popular items
    content: Annotated[float, Bounds(0, 1000)] = 0.5
    lowest_grade: Share = 0.1

    def fit(self, ratings: Dataset, seed: int = 0, progress: Progress = silent) -> ItemWeights:
        grading = interest(ratings, self.lowest_grade)
        items, tags = ratings.item_tags.T
        tagged = csr_array(
            (np.full(len(tags), self.content), (tags, items)),
            shape=(tags.max(initial=0) + 1, ratings.n_items),
        )
        edges = vstack([ratings.matrix(grading(ratings.values)), tagged], format="csr")
        edges.eliminate_zeros()
        degrees = edges.sum(axis=0)
        leave = _steps(edges.T.tocsr()).power(self.alpha)
        penalty = diags_array(np.where(degrees > 0, degrees, 1) ** -self.beta)
        arrive = _steps(edges).power(self.alpha) @ penalty

        unrated = ratings.item_counts == 0
        every = np.arange(ratings.n_items, dtype=np.int32)
        weights = _strongest(leave, arrive, every, self.k, progress)
        if degrees[unrated].any():
            into = _strongest(
                arrive.T.tocsr(), leave.T.tocsr(), every[unrated], self.k, progress, ~unrated
            )
            weights = weights.maximum(into.T)
        weights.sort_indices()
        return ItemWeights(
            starts=weights.indptr.astype(np.int64),
            columns=weights.indices.astype(np.int32),
            weights=weights.data,
            item_bias=np.zeros(ratings.n_items),
            grading=grading,
            predicts_ratings=False,
        )


def _steps(edges: csr_array) -> csr_array:
    """The chance of each step from a row's node."""
    totals = edges.sum(axis=1)
    return diags_array(1 / np.where(totals > 0, totals, 1)) @ edges


def _strongest(
    first: csr_array,
    second: csr_array,
    items: Indices,
    k: int,
    progress: Progress,
    allowed: Mask | None = None,
) -> csr_array:
    """These items' rows of first @ second: the k largest of each, off the diagonal."""
    size = first.shape[0]
    itself = Sparse(np.arange(size + 1), np.arange(size, dtype=np.int32), np.empty(0))
    widths = np.minimum((first[items] != 0) @ np.diff(second.indptr).astype(np.int64), size)

    def walk(span: slice) -> tuple[Indices, Indices, Floats]:
        block = first[items[span]] @ second
        starts, ends = block.indptr.astype(np.int64), block.indices.astype(np.int32)
        # Logarithms, because lists treat numbers that agree to nine places as tied.
        rows = Rows(starts, ends, np.log(block.data), np.zeros(block.nnz, np.int64))
        places, found = pick_best(rows, items[span], itself, k, barring(allowed, size))
        return np.repeat(items[span], found), ends[places], block.data[places]

    blocks, parts = spans(widths, 2 * BLOCK), []
    for block, part in zip(blocks, in_parallel(walk, blocks), strict=True):
        parts.append(part)
        progress("Walking", block.stop, len(items))
    sources, targets, weights = map(np.concatenate, zip(*parts, strict=True))
    return csr_array((weights, (sources, targets)), shape=(size, size))
