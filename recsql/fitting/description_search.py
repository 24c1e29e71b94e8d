"""Finds the items with the most similar tags and titles, without comparing every item pair."""

import numpy as np
from scipy.sparse import csr_array

from recsql.core.parallel import in_parallel, kernel, spans
from recsql.core.ratings import Floats, Indices, Mask, Offsets
from recsql.core.score_rows import PLACES, Sparse

_SOURCES_PER_JOB = 256


class DescriptionSearch:
    """An exact top-n search over an inverted index of the TF-IDF vectors of `Descriptions`.

    Similarity is the squared cosine, rounded to nine decimal places. The query item (the "source")
    has its terms visited from rarest to commonest. The search stops once an upper bound shows that
    an item which shares only the remaining terms cannot reach the top n. So the long posting lists
    of common terms are seldom read.
    """

    def __init__(self, vectors: csr_array) -> None:
        by_term = vectors.T.tocsr()
        self._by_item, self._by_term = (
            Sparse(each.indptr.astype(np.int64), each.indices.astype(np.int32), each.data)
            for each in (vectors, by_term)
        )
        self._max_weights = np.zeros(vectors.shape[1])  # each term's largest weight in any item
        np.maximum.at(self._max_weights, vectors.indices, vectors.data)
        # The positions of the entries of `vectors`, by item and then from rarest term to commonest.
        items = np.repeat(np.arange(vectors.shape[0]), np.diff(vectors.indptr))
        self._rarest_first = np.lexsort((np.diff(by_term.indptr)[vectors.indices], items))
        # Items with the same description have the same hash, and share one search.
        self._hashes = vectors @ np.random.default_rng(0).random(vectors.shape[1])

    def nearest(
        self, sources: Indices, n: int, targets: Indices
    ) -> list[tuple[list[int], list[float]]]:
        """For each source, up to n other items from `targets`, best first, and their similarities.

        Ties go to the item that comes first in `targets`. Items that share no term with the source
        are left out.
        """
        size = len(self._hashes)
        # A match is packed into one integer, similarity * PLACES * size + tie_rank, so that one
        # comparison orders by similarity and then breaks ties. A tie_rank of -1 marks a non-target.
        tie_rank = np.full(size, -1)
        tie_rank[targets] = np.arange(len(targets))[::-1]
        _, firsts, group = np.unique(self._hashes[sources], return_index=True, return_inverse=True)
        # One more than n, because a source may match itself.
        matches = np.zeros((len(firsts), min(n, size) + 1), np.int64)
        index = self._by_item, self._by_term, self._rarest_first, self._max_weights

        def search(span: slice) -> None:
            scratch = np.zeros(len(self._max_weights)), np.full(size, -1, np.int32)
            _search(*index, tie_rank, sources[firsts[span]], *scratch, matches[span])

        list(in_parallel(search, spans(np.ones(len(firsts)), _SOURCES_PER_JOB)))
        similarity, ranks = np.divmod(np.sort(matches)[group, ::-1], size)
        items = np.append(targets[::-1], 0)[ranks]  # the 0 is for when `targets` is empty
        kept: Mask = (similarity > 0) & (items != sources[:, None])
        return [
            (found[keep][:n].tolist(), scores[keep][:n].tolist())
            for found, scores, keep in zip(items, similarity / PLACES, kept, strict=True)
        ]


@kernel
def _search(
    by_item: Sparse,
    by_term: Sparse,
    rarest_first: Offsets,
    max_weights: Floats,
    tie_rank: Offsets,
    sources: Indices,
    weights: Floats,
    seen_by: Indices,
    heaps: Offsets,
) -> None:
    """Leave each source's best matches in its row of `heaps`, a min-heap that starts as zeros.

    `weights` and `seen_by` are scratch space: the current source as a dense vector, and for each
    item the last row that scored it.
    """
    size = len(tie_rank)
    for row in range(len(sources)):
        heap, start, end = (
            heaps[row],
            by_item.starts[sources[row]],
            by_item.starts[sources[row] + 1],
        )
        # Two upper bounds on the cosine with an item that shares only unvisited terms: the norm of
        # the source's weights for those terms, and their dot product with `max_weights`.
        squared_length, product = 1.0, 0.0
        for entry in range(start, end):
            weights[by_item.columns[entry]] = by_item.values[entry]
            product += by_item.values[entry] * max_weights[by_item.columns[entry]]
        for entry in rarest_first[start:end]:
            if min(squared_length, product * product) * PLACES + 1 < heap[0] // size:
                break
            term = by_item.columns[entry]
            for other in by_term.columns[by_term.starts[term] : by_term.starts[term + 1]]:
                if seen_by[other] == row or tie_rank[other] < 0:
                    continue
                seen_by[other], cosine = row, 0.0
                for at in range(by_item.starts[other], by_item.starts[other + 1]):
                    cosine += weights[by_item.columns[at]] * by_item.values[at]
                match = int(cosine * cosine * PLACES + 0.5) * size + tie_rank[other]
                if match > heap[0]:
                    _heap_replace(heap, match)
            squared_length -= weights[term] * weights[term]
            product -= weights[term] * max_weights[term]
        for entry in range(start, end):
            weights[by_item.columns[entry]] = 0.0


@kernel
def _heap_replace(heap: Offsets, value: int) -> None:
    """Replace the smallest value of a min-heap, like `heapq.heapreplace`."""
    at, child = 0, 1
    while child < len(heap):
        if child + 1 < len(heap) and heap[child + 1] < heap[child]:
            child += 1
        if heap[child] >= value:
            break
        heap[at] = heap[child]
        at, child = child, 2 * child + 1
    heap[at] = value
