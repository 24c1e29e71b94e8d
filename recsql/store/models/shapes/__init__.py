"""A class for each shape of model, which says what it can do and saves and loads its rows.

`core/shapes.py` has the same shapes as arrays, with their formulas. These classes are imported for
every request, so they import NumPy, and the modules that use it, only inside `save` and `load`.
"""

from recsql.store.models.shapes.blend import BlendShape
from recsql.store.models.shapes.built_in import AffinityShape, DistanceShape, TrendingShape
from recsql.store.models.shapes.factors import FactorsShape
from recsql.store.models.shapes.own_items import OwnItemsShape
from recsql.store.models.shapes.shape import Shape
from recsql.store.models.shapes.weights import ItemWeightsShape, SequencesShape, UserWeightsShape

__all__ = ["MEMBER_SHAPES", "SHAPES", "Shape"]

MEMBER_SHAPES: tuple[Shape, ...] = (
    DistanceShape(),
    AffinityShape(),
    ItemWeightsShape(),
    UserWeightsShape(),
    SequencesShape(),
    FactorsShape(),
    OwnItemsShape(),
    TrendingShape(),
)
"""Every shape but the blend. `sql/score/shape_scores.sql` has a line for each."""

SHAPES = {shape.name: shape for shape in (*MEMBER_SHAPES, BlendShape())}
