"""Finds the items that are described most like some others, without comparing every item pair."""

import numpy as np
from scipy.sparse import csr_array

from recsql.core.parallel import in_parallel, kernel, spans
from recsql.core.ratings import Floats, Indices, Mask, Offsets
from recsql.core.score_rows import PLACES, Sparse

_SOURCES_PER_JOB = 256


class DescriptionSearch:
    """An exact search by the squared cosine of the vectors of `Descriptions`, to nine places.

    A source's terms are visited rarest first. The search stops once an upper bound shows that no
    item with only the remaining terms can make the list, so common terms are seldom visited.
    """

    def __init__(self, vectors: csr_array) -> None:
        by_term = vectors.T.tocsr()
        self._by_item, self._by_term = (
            Sparse(each.indptr.astype(np.int64), each.indices.astype(np.int32), each.data)
            for each in (vectors, by_term)
        )
        self._heaviest = np.zeros(vectors.shape[1])  # each term's largest weight in any item
        np.maximum.at(self._heaviest, vectors.indices, vectors.data)
        # Each item's entries, rarest term first.
        items = np.repeat(np.arange(vectors.shape[0]), np.diff(vectors.indptr))
        self._rarest = np.lexsort((np.diff(by_term.indptr)[vectors.indices], items))
        # Items with the same description have the same hash, and share one search.
        self._hashes = vectors @ np.random.default_rng(0).random(vectors.shape[1])

    def nearest(
        self, sources: Indices, n: int, targets: Indices
    ) -> list[tuple[list[int], list[float]]]:
        """For each source, up to n other items from `targets`, best first, and their likeness.

        Ties go to the earlier in `targets`. Items that share no term with the source are left out.
        """
        size = len(self._hashes)
        # A match is one integer, likeness * PLACES * size + preference, so the larger is better.
        preference = np.full(size, -1)
        preference[targets] = np.arange(len(targets))[::-1]
        _, firsts, group = np.unique(self._hashes[sources], return_index=True, return_inverse=True)
        matches = np.zeros((len(firsts), min(n, size) + 1), np.int64)  # one may be the source
        index = self._by_item, self._by_term, self._rarest, self._heaviest

        def search(span: slice) -> None:
            scratch = np.zeros(len(self._heaviest)), np.full(size, -1, np.int32)
            _search(*index, preference, sources[firsts[span]], *scratch, matches[span])

        list(in_parallel(search, spans(np.ones(len(firsts)), _SOURCES_PER_JOB)))
        likeness, preferred = np.divmod(np.sort(matches)[group, ::-1], size)
        items = np.append(targets[::-1], 0)[preferred]  # an empty place must index something
        kept: Mask = (likeness > 0) & (items != sources[:, None])
        return [
            (found[keep][:n].tolist(), scores[keep][:n].tolist())
            for found, scores, keep in zip(items, likeness / PLACES, kept, strict=True)
        ]


@kernel
def _search(
    by_item: Sparse,
    by_term: Sparse,
    rarest: Offsets,
    heaviest: Floats,
    preference: Offsets,
    sources: Indices,
    weights: Floats,
    seen_by: Indices,
    heaps: Offsets,
) -> None:
    """Leave each source's best matches in its row of `heaps`, a min-heap that starts as zeros."""
    size = len(preference)
    for row in range(len(sources)):
        heap, start, end = (
            heaps[row],
            by_item.starts[sources[row]],
            by_item.starts[sources[row] + 1],
        )
        # Two upper bounds on the cosine that the unvisited terms can give: their length, and
        # their product with each term's heaviest weight.
        squared_length, product = 1.0, 0.0
        for entry in range(start, end):
            weights[by_item.columns[entry]] = by_item.values[entry]
            product += by_item.values[entry] * heaviest[by_item.columns[entry]]
        for entry in rarest[start:end]:
            if min(squared_length, product * product) * PLACES + 1 < heap[0] // size:
                break
            term = by_item.columns[entry]
            for other in by_term.columns[by_term.starts[term] : by_term.starts[term + 1]]:
                if seen_by[other] == row or preference[other] < 0:
                    continue
                seen_by[other], cosine = row, 0.0
                for at in range(by_item.starts[other], by_item.starts[other + 1]):
                    cosine += weights[by_item.columns[at]] * by_item.values[at]
                match = int(cosine * cosine * PLACES + 0.5) * size + preference[other]
                if match > heap[0]:
                    _replace_least(heap, match)
            squared_length -= weights[term] * weights[term]
            product -= weights[term] * heaviest[term]
        for entry in range(start, end):
            weights[by_item.columns[entry]] = 0.0


@kernel
def _replace_least(heap: Offsets, value: int) -> None:
    at, child = 0, 1
    while child < len(heap):
        if child + 1 < len(heap) and heap[child + 1] < heap[child]:
            child += 1
        if heap[child] >= value:
            break
        heap[at] = heap[child]
        at, child = child, 2 * child + 1
    heap[at] = value
