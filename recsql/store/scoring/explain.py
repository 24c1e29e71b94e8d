"""Splits a score into terms that add up to it."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Row

from recsql.rows import Term
from recsql.store.items.catalogue import Item
from recsql.store.models.model_table import ModelInfo
from recsql.store.models.shapes import SHAPES


def terms_of(
    model: ModelInfo, item: Item, members: Sequence[Row[Any]], sources: Sequence[Row[Any]]
) -> list[Term]:
    """The terms of a score, with each member's scaled by its weight in the blend.

    `members` are the rows of `explain_bases.sql`, and `sources` those of `Shape.explained_by`.
    """
    terms, scale = [], 1.0
    if members and members[0].intercept:
        terms.append(Term("intercept", members[0].intercept, model.name))
    if members and members[0].total_weight:  # make up for the members that have no score
        scale = members[0].total_weight / sum(member.blend_weight for member in members)
    for member in members:
        own = [source for source in sources if source.model_key == member.model_key]
        share = scale * (member.blend_weight or 1)
        terms += [
            t._replace(contribution=share * t.contribution) for t in _terms(member, item, own)
        ]
    return terms


def _terms(member: Row[Any], item: Item, sources: Sequence[Row[Any]]) -> Iterator[Term]:
    if only_term := SHAPES[member.shape].only_term(member.score, member.label, item.id):
        yield only_term
        return
    base = {"mean": member.mean, "user bias": member.user_bias, "item bias": member.item_bias}
    for kind, value in base.items():
        if value or (kind == "mean" and not sources):
            yield Term(kind, value, member.label)
    rest = member.score - sum(base.values()) - sum(source.term for source in sources)
    if member.has_factors and abs(rest) > 1e-12:  # what training learned beyond the fold-in
        yield Term("factors", rest, member.label)
    divisor = member.liking or 1.0
    if member.shrink is not None:
        divisor = member.shrink + sum(abs(source.weight) for source in sources)
    for source in sorted(sources, key=lambda source: -abs(source.term)):
        yield Term(
            source.kind,
            (member.lift or 1) * source.term / divisor,
            member.label,
            source.source_id,
            source.title,
            source.rating,
            source.weight,
            source.co_raters,
        )
