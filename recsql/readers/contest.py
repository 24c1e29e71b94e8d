"""The contest layout: a line "users items ratings", the ratings, then one user id a line."""

from recsql.readers.cells import numbers
from recsql.readers.table import Row, Table, blocks_of, counted, quoted

_MOST_RATINGS = 10_000  # the contest's 50 users by 200 items
_TOP_RATING = 5
_LOOK_AHEAD = 100_000


def is_contest(table: Table) -> bool:
    """Whether the first line is three counts rather than a rating.

    "1 1 2" could be either, so it takes two of three signs: requests end the file, the first two
    numbers cover the users and items, and the third is far too large for one of these ratings.
    """
    counts = _counts(table.peek(1)) if table.delimiter in (" ", "\t") else None
    if counts is None:
        return False
    users, items, count = counts
    ratings, requests = _split(table.peek(min(count, _LOOK_AHEAD) + _MOST_RATINGS)[1:])
    ratings = [row for row in ratings if len(row.cells) == 3]
    if not ratings:
        return False
    user_ids, item_ids, values = zip(*(row.cells for row in ratings), strict=True)
    covers = len(set(user_ids)) <= users and len(set(item_ids)) <= items
    top = max(numbers(set(values)), default=_TOP_RATING)
    # With no requests, a few ratings on a wider scale are likelier than a contest miscounted.
    near = len(ratings) == count or bool(requests) or count > 2 * _TOP_RATING
    off_scale = top <= _TOP_RATING < count and near
    if requests and len(ratings) == count > _TOP_RATING:
        return True
    return bool(requests) + covers + off_scale >= 2


def split_contest(table: Table) -> tuple[Table, list[str]]:
    """The table of ratings, and the users that lists are requested for."""
    rows = [row for block in table.blocks() for row in block.rows()]
    counts = _counts(rows)
    if counts is None:
        raise table.error(
            "a contest file starts with three counts: users, items and ratings. Add that line.",
            rows[0].line if rows else None,
        )
    ratings, requests = _split(rows[1:])
    for row in ratings:
        if len(row.cells) == 1:
            raise table.error(
                f"{quoted(row.cells[0])} stands among the ratings. Put requests last.", row.line
            )
    if len(ratings) != counts[2]:
        raise table.error(
            f"it announces {counted(counts[2], 'rating')}, but the file has {len(ratings):,}. "
            "Correct the count, or import with --no-header if this line is a rating.",
            rows[0].line,
        )
    rated = Table(table.name, blocks_of(ratings), unit=table.unit, delimiter=table.delimiter)
    return rated, [table.text(row.cells[0]) for row in requests]


def _counts(rows: list[Row]) -> list[int] | None:
    cells = [cell.strip() for cell in rows[0].cells] if rows else []
    if len(cells) == 3 and all(cell.isdecimal() and len(cell) < 19 for cell in cells):
        return [int(cell) for cell in cells]
    return None


def _split(rows: list[Row]) -> tuple[list[Row], list[Row]]:
    end = len(rows)
    while end and len(rows[end - 1].cells) == 1 and not rows[end - 1].problem:
        end -= 1
    return rows[:end], rows[end:]
