"""What every shape declares, with the defaults."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

from recsql.rows import Term

if TYPE_CHECKING:
    from recsql.core.shapes import Model
    from recsql.store.models.model_rows import ModelReader, ModelWriter


class Shape(ABC):
    name: str  # in the column `models.shape`; also the `shape_name` of its class in `core`
    member_label = ""  # what `explain` calls a blend's member of this shape that has no other name

    # Its SQL. All but `explained_by` and `rating_variants` name parts: see `base/parts.py`.
    scores: str  # has a row for each item that it scores
    rating: str | None = None  # predicts a rating, if that differs from the score
    rating_variants: tuple[str, ...] = ()  # the variants that `rating` needs
    neighbors: tuple[str, ...] = ()  # have the neighbors of items, if it relates items
    explained_by: str | None = None  # the query that lists what contributes to a score
    terms: tuple[str, ...] = ()  # the input of `explain_ratings`, if that is the query

    # What it can do, and what a score depends on besides the model and the user's own ratings.
    is_built_in = False  # always current, and so never trained or dropped
    has_factors = False
    serves_visitors = True  # scores someone who was not in the training data
    reads_pairs = False  # the table of item pairs
    needs_all_pairs = False  # even those that a cut table lacks
    reads_others = False  # other users' ratings, or the log
    reads_times = False  # the times of ratings, even when the model has no decay

    @abstractmethod
    def save(self, writer: ModelWriter, model: Any) -> dict[str, Any]:
        """Write what the model learned. Returns this shape's columns of its row in `models`."""

    @abstractmethod
    def load(self, reader: ModelReader) -> Model:
        """Read back what `save` wrote."""

    def stored_numbers(self, model: Any) -> int:
        """Roughly how many numbers `save` will write, for checking that the disk has room."""
        return 0

    def only_term(self, score: float, label: str, item_id: str) -> Term | None:
        """The whole explanation of a score, for a shape whose scores are not sums of terms."""
        return None
