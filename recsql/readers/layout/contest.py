"""The contest layout: a line "users items ratings", the ratings, then one user id a line."""

from recsql.messages.remedies import option
from recsql.readers.messages import advice, counted, quoted
from recsql.readers.table import SAMPLE_ROWS, Row, Table, blocks_of
from recsql.readers.values.numbers import numbers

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


def split_contest(table: Table) -> list[str]:
    """Leave only the ratings in a table, and return the users that lists are requested for."""
    rows = [row for block in table.consume() for row in block.rows()]
    counts, line = _counts(rows), rows[0].line if rows else None
    if counts is None:
        cause = "a contest file starts with three counts: users, items and ratings"
        raise table.error(cause, "Add that line", line)
    ratings, requests = _split(rows[1:])
    for row in ratings:
        if len(row.cells) == 1:
            cause = f"{quoted(row.cells[0])} stands among the ratings"
            raise table.error(cause, "Put requests last", row.line)
    if len(ratings) != counts[2]:
        cause = f"it announces {counted(counts[2], 'rating')}, but the file has {len(ratings):,}"
        otherwise = advice(f", or pass {option('header', False)} if this line is a rating", "")
        raise table.error(cause, f"Correct the count{otherwise}", line)
    table.unread = blocks_of(ratings)
    table.describe(3, ratings[:SAMPLE_ROWS])
    left_out = f"its first line and {counted(len(requests), 'request')}"
    table.note(f"it is a contest file, so {left_out} are not ratings.")
    return [table.text(row.cells[0]) for row in requests]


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
