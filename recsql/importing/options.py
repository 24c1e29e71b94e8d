"""What an import is asked to do with the rows that it has read."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from recsql.errors import InputError
from recsql.messages.remedies import option

MOST_REMOVED = 0.1  # of a synced source, without `force`


@dataclass(frozen=True)
class ImportOptions:
    replace: bool = False
    sync: str | None = None  # names a source, all of whose rows are in this import
    force: bool = False
    weights: Mapping[str, float] = field(default_factory=dict)
    max_pairs: int | None = None
    neighbors: int | None = None

    def require_not_truncated(self, lacking: int, before: int, noun: str) -> None:
        """Refuse to sync a source that lacks much of what it had."""
        if lacking > MOST_REMOVED * before and not self.force:
            raise InputError(
                f'This import lacks {lacking:,} of the {before:,} {noun} that "{self.sync}" had, '
                "which is over a tenth. Nothing was imported. Check that the export is whole, or "
                f"pass {option('force', True)} to remove them."
            )
