"""The ratings by user and by item, for algorithms that refit one side while the other is fixed."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import sparray

from recsql.core.parallel import spans
from recsql.core.ratings import Floats, Indices, Offsets, Ratings
from recsql.fitting.vector_math import Singles

_ROW_COST = 8  # a row's own work, in ratings
_JOBS = 64
_JOB_COST = 25_000  # enough work to be worth handing to a thread


class SparseRows(NamedTuple):
    """Row r has `values` in `columns`, from `starts[r]` up to `starts[r + 1]`."""

    starts: Offsets
    columns: Indices
    values: Singles
    spans: list[slice]  # runs of rows, a job each

    def entries(self, span: slice) -> tuple[Offsets, Indices, Singles]:
        """What a kernel needs to read a run of rows."""
        return self.starts[span.start : span.stop + 1], self.columns, self.values


def by_user_and_by_item(ratings: Ratings, values: Floats) -> tuple[SparseRows, SparseRows]:
    """A value for each rating, with users as the rows and with items as the rows."""
    matrix = ratings.matrix(values.astype(np.float32))
    return _rows_of(matrix), _rows_of(matrix.T.tocsr())


def _rows_of(matrix: sparray) -> SparseRows:
    costs = np.diff(matrix.indptr) + _ROW_COST
    jobs = spans(costs, max(_JOB_COST, costs.sum() / _JOBS))
    return SparseRows(
        matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32), matrix.data, jobs
    )
