"""Detects a model whose training diverged."""

from dataclasses import fields, is_dataclass

import numpy as np


def is_finite(part: object, name: str = "") -> bool:
    """Whether every number in a model is finite. In recursive calls, `name` is the field's."""
    if is_dataclass(part):
        return all(is_finite(getattr(part, field.name), field.name) for field in fields(part))
    if isinstance(part, tuple):
        return all(map(is_finite, part))
    if not isinstance(part, np.ndarray | np.floating | float):
        return True
    numbers = np.atleast_1d(part)
    if name == "item_bias":  # NaN marks an item that gets no score
        return not np.isinf(numbers).any() and not np.isnan(numbers).all()
    if name == "lows":  # a grading or fading starts at minus infinity
        numbers = numbers[1:]
    return bool(np.isfinite(numbers).all())
