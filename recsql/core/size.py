"""How large the self-join of some ratings is."""

from typing import NamedTuple


class Size(NamedTuple):
    ratings: int
    items: int  # with a rating
    joined_rows: int  # the sum of each user's rating count squared

    @property
    def most_pairs(self) -> int:
        """An upper bound on the unordered pairs of items that share a rater."""
        return min(self.joined_rows, self.items**2) // 2

    def most_rows(self, neighbors: int | None) -> int:
        """An upper bound on the stored rows if each item keeps `neighbors` pairs (None for all)."""
        return min(2 * self.most_pairs, self.items * (neighbors or self.items))

    def fits(self, max_pairs: int) -> bool:
        return max_pairs > 0 and self.most_pairs <= max_pairs
