"""Items that are described like the user's own, whether or not anyone has rated them."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, diags_array

from recsql.core.dataset import Dataset
from recsql.core.parallel import in_parallel, spans
from recsql.core.ratings import Floats, Mask
from recsql.core.score_rows import BLOCK
from recsql.core.shapes import ItemWeights
from recsql.errors import InputError
from recsql.fitting.descriptions import Descriptions
from recsql.fitting.grades import Grade, interest
from recsql.fitting.settings import Count, Share
from recsql.fitting.strongest import strongest_products, weight_fields
from recsql.fitting.timely import Timely
from recsql.messages.progress import Progress
from recsql.messages.remedies import call

_COMPARISONS = 100_000_000  # of two items on one term; 10,000 films with genres need fewer
_SMALLEST_GROUP = 50


@dataclass(frozen=True)
class Content(Timely):
    """Weigh items by the squared cosine of their TF-IDF vectors of tags and title words.

    w(j, i) = cosine(j, i)² / (the sum of those over all j linked to i) ** discount
    score(u, i) = sum(w(j, i) * grade(r(u, j))), over u's items j

    Each item is linked both ways to its k nearest rated items. It also speaks for its k nearest
    unrated ones, which the rated so cannot crowd out. In a large catalogue the search for them is
    approximate, but the cosines are exact. An item that shares no term with another gets no
    score. It only ranks.
    """

    k: Count = 20
    lowest_grade: Grade = 0.2
    discount: Share = 0.5  # keeps an item that is like very many others off everyone's list

    def learn(
        self, ratings: Dataset, recency: Floats, seed: int, progress: Progress
    ) -> ItemWeights:
        every = np.arange(ratings.n_items, dtype=np.int32)
        titles = [ratings.titles.get(ratings.item_id(item)) for item in range(ratings.n_items)]
        vectors = Descriptions(titles, ratings.item_tags).vectors
        if np.bincount(vectors.indices).max(initial=0) < 2:
            raise InputError(
                "No two items share a tag or a word of their titles. Add titles and tags with "
                f"{call('import_items', ...)}."
            )

        def nearest(targets: Mask) -> csr_array:
            grouped = _in_groups(vectors, targets, seed)
            by_term = (diags_array(1.0 * targets) @ grouped).T.tocsr()
            found = strongest_products(grouped, by_term, every, self.k, progress)
            return _likeness_at(found, vectors)

        rated = ratings.item_counts > 0
        weights = nearest(rated)
        # Both ways, so that an item which is among nobody's nearest can still be reached.
        weights = weights.maximum(weights.T)
        if not rated.all():
            weights = weights.maximum(nearest(~rated))
        weights.data /= weights.sum(axis=0)[weights.indices] ** self.discount
        return ItemWeights(**weight_fields(weights), grading=interest(ratings, self.lowest_grade))


def _in_groups(vectors: csr_array, targets: Mask, seed: int) -> csr_array:
    """The vectors with each of the commonest terms split into several, as far as time requires.

    An item is then compared on a term with only the targets in its group, which has its share of
    them. Items are lined up by their commonest terms, so those in a group are much alike.
    """
    holders = np.bincount(vectors.indices, minlength=vectors.shape[1])
    wanted = np.bincount(vectors[targets].indices, minlength=len(holders)).clip(min=1)
    size = wanted.max()
    while size > _SMALLEST_GROUP and holders @ np.minimum(wanted, size) > _COMPARISONS:
        size = size * 9 // 10
    groups = -(-wanted // size)

    commonest = np.argsort(-holders, kind="stable")[:52]  # a float has that many binary places
    keys = (vectors[:, commonest] > 0) @ 0.5 ** np.arange(len(commonest))
    line = np.lexsort([np.random.default_rng(seed).random(len(keys)), keys])
    by_term = vectors[line].T.tocsr()
    items, terms = line[by_term.indices], np.repeat(np.arange(len(holders)), holders)
    ahead = np.cumsum(targets[items]) - targets[items]
    places = np.minimum(ahead - ahead[by_term.indptr[terms]], wanted[terms] - 1)
    columns = (np.cumsum(groups) - groups)[terms] + places * groups[terms] // wanted[terms]
    return csr_array((by_term.data, (items, columns)), shape=(len(keys), int(groups.sum())))


def _likeness_at(pairs: csr_array, vectors: csr_array) -> csr_array:
    """Put the squared cosine over all terms in each entry of `pairs`."""
    sizes, counts = np.diff(vectors.indptr), np.diff(pairs.indptr)

    def fill(rows: slice) -> None:
        entries = slice(pairs.indptr[rows.start], pairs.indptr[rows.stop])
        sources = np.repeat(np.arange(rows.start, rows.stop), counts[rows])
        products = vectors[sources].multiply(vectors[pairs.indices[entries]])
        pairs.data[entries] = products.sum(axis=1) ** 2

    list(in_parallel(fill, spans(counts * (sizes + sizes.mean()), BLOCK)))
    return pairs
