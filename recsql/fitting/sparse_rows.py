"""The ratings by user and by item, for algorithms that refit one side while the other is fixed."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import sparray

from recsql.core.parallel import spans
from recsql.core.ratings import Floats, Indices, Offsets, Ratings
from recsql.fitting.vector_math import Singles

_ROW_COST = 8  # the fixed cost of a row, in units of the cost of one rating
_MAX_JOBS = 64  # about the most jobs that the rows are split into
_MIN_JOB_COST = 25_000  # less work than this is not worth handing to a thread


class SparseRows(NamedTuple):
    """A CSR matrix: row r is `columns` and `values` from `starts[r]` up to `starts[r + 1]`."""

    starts: Offsets
    columns: Indices
    values: Singles
    spans: list[slice]  # ranges of rows of about equal cost, each a job for one thread

    def entries(self, span: slice) -> tuple[Offsets, Indices, Singles]:
        """The CSR arrays for a range of rows, to pass to a compiled kernel."""
        return self.starts[span.start : span.stop + 1], self.columns, self.values


def by_user_and_by_item(ratings: Ratings, values: Floats) -> tuple[SparseRows, SparseRows]:
    """`values`, which has a number for each rating, as a users x items matrix and its transpose."""
    matrix = ratings.matrix(values.astype(np.float32))
    return _rows_of(matrix), _rows_of(matrix.T.tocsr())


def _rows_of(matrix: sparray) -> SparseRows:
    costs = np.diff(matrix.indptr) + _ROW_COST
    jobs = spans(costs, max(_MIN_JOB_COST, costs.sum() / _MAX_JOBS))
    return SparseRows(
        matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32), matrix.data, jobs
    )
