"""A ridge regression of what a user did next on what they had done last."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array, vstack

from recsql.core.dataset import Dataset
from recsql.core.parallel import in_parallel, one_blas_thread, spans
from recsql.core.ratings import Floats, Indices
from recsql.core.shapes import Sequences
from recsql.fitting.matrix_inverse import inverse_gram
from recsql.fitting.settings import Bounds, Count
from recsql.fitting.steps import steps_of
from recsql.fitting.strongest import largest, most_rated, strongest_products, weight_fields
from recsql.fitting.timely import Timely
from recsql.messages.progress import Progress

Weight = Annotated[float, Bounds(0, 10)]

_SOLVED_TERMS = 1000  # for each item; the weakest of any more change no list
_BLOCK = 2_000_000  # weights that a thread holds at a time


@dataclass(frozen=True)
class NextItem(Timely):
    """Score an item by how often it followed the user's latest items, the very latest most.

    W = inverse(X'X + shared * G + regularization * I) (X'Y + backward * Y'X + shared * G)
    score(u, i) = sum(W[j, i] / (the steps back to j)), over u's `depth` latest items j

    X and Y have a row for each step of each history: the items before it, weighted as in the score,
    and its own. G counts the users whom two items share, and is all there is without times. No item
    speaks for itself. Only the `max_items` most rated items are solved together, which bounds the
    memory; for the rest the matrix counts as diagonal. Each item keeps k weights. It only ranks.
    """

    regularization: Annotated[float, Bounds(0.1, 1e9)] = 50.0
    depth: Annotated[int, Bounds(1, 200)] = 20
    backward: Weight = 0.3
    shared: Annotated[float, Bounds(0.001, 10)] = 0.03
    k: Count = 300
    max_items: Annotated[int, Bounds(2, 40_000)] = 3000

    @one_blas_thread()
    def learn(self, ratings: Dataset, recency: Floats, seed: int, progress: Progress) -> Sequences:
        steps = steps_of(ratings, self.depth)
        weigh = diags_array(recency[steps.ratings])
        x, y = weigh @ steps.before, weigh @ steps.taken
        owned = ratings.matrix(recency * np.sqrt(self.shared))
        every = np.arange(ratings.n_items, dtype=np.int32)
        sources = vstack([x, y, owned], format="csr").T.tocsr()
        targets = vstack([y, self.backward * x, owned], format="csr")
        inputs = vstack([x, owned], format="csr")
        solved = most_rated(ratings, self.max_items)
        rest = np.setdiff1d(every, solved).astype(np.int32)

        diagonal = inputs.power(2).sum(axis=0) + self.regularization
        weights = strongest_products(sources, targets, rest, self.k, progress)
        links = strongest_products(sources, targets, solved, max(self.k, _SOLVED_TERMS), progress)
        weights = diags_array(1 / diagonal) @ weights
        weights += self._solve(inputs[:, solved], links[solved], solved, progress)
        return Sequences(**weight_fields(weights), place_weights=1 / np.arange(1, self.depth + 1))

    def _solve(
        self, inputs: csr_array, links: csr_array, items: Indices, progress: Progress
    ) -> csr_array:
        """W with only the rows of these items, given their columns of X and rows of the links."""
        inputs, size = inputs.astype(np.float32), links.shape[1]
        inverse = inverse_gram(inputs.T.tocsr(), inputs, self.regularization, progress)
        reached = np.unique(links.indices)
        by_target = links[:, reached].T.tocsr().astype(np.float32)

        def strongest(rows: slice) -> csr_array:
            block = (by_target @ np.ascontiguousarray(inverse[rows].T)).T.copy()
            block[items[rows, None] == reached] = 0
            sources, targets = largest(np.abs(block), self.k)
            entries = block[sources, targets], (sources, reached[targets])
            return csr_array(entries, shape=(len(block), size))

        parts = in_parallel(strongest, spans(np.full(len(items), len(reached)), _BLOCK))
        return eye_array(size, format="csc")[:, items].tocsr() @ vstack([*parts], format="csr")
