"""The one table of variants: every case in which other SQL runs than that of `sql/score/`.

A variant is a folder of `sql/variants/`. Each file in it replaces the part, view or table of the
same name. Variants that apply together never replace the same thing, so their order is irrelevant.
"""

from typing import NamedTuple


class Variant(NamedTuple):
    replaces: tuple[str, ...]
    # Parts that SQLite must compute once and keep. It is free to inline all the others.
    materializes: tuple[str, ...] = ()


VARIANTS = {
    # When: the table of item pairs is cut or not stored. Applies to the stored views too.
    # Why: `distance` is exact, so it sums every item pair from the ratings.
    "exact_distance": Variant(("distance_terms", "distance_scores", "distance_neighbors")),
    # When: no item pairs are stored. Applies to the stored views too.
    # Why: `affinity` and the view `similarity` must then sum from the ratings as well.
    "unstored": Variant(
        ("paired_sources", "affinity_sums", "similarity"), materializes=("paired_sources",)
    ),
    # When: in every query that Python composes.
    # Why: parameters name the user and the model, which the stored views have to look up.
    "request": Variant(("requests", "browsed_model", "trending_scores")),
    # When: the ratings come with the request, as a visitor's or a cart's do.
    # Why: no trigger has stored a bias or factors for them, so the query computes the rows that
    # the tables `model_users`, `folding` and `user_factors` would hold.
    "visitor": Variant(
        ("profiles", "folded_users", "model_users", "folding", "user_factors"),
        materializes=("profiles", "folded_users", "model_users", "folding", "user_factors"),
    ),
    # When: `predict` or `explain` asks about one item.
    # Why: SQLite cannot push that filter down through a window, and would score every item.
    "one_item": Variant(("candidates",)),
    # When: the same, and every item pair is stored.
    # Why: reading the pairs from that item's side touches far fewer pages.
    "one_item_whole_table": Variant(("paired_sources",)),
    # When: `affinity` predicts a rating.
    # Why: a prediction uses all of the user's ratings, and a list only 50.
    "all_sources": Variant(("sources",)),
}
