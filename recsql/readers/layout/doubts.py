"""Signs that the columns are not what they were taken for. Each stops the import."""

import re

from recsql.errors import InputError
from recsql.messages.remedies import option
from recsql.readers import names
from recsql.readers.layout.columns import Roles, all_cells, best
from recsql.readers.messages import listed
from recsql.readers.table import Column, Table
from recsql.readers.values.numbers import counts_up, numbers
from recsql.readers.values.times import look_like_times

# Amazon's ids, whose files put the product first, and ids that say what they are.
_ITEM_ID = re.compile(r"B0[0-9A-Z]{8}|97[89]\d{10}|tt\d{7,}|(?i:item|product|movie|sku)[-_ ]?\d+")
_USER_ID = re.compile(r"A(?=.*[A-Z])[0-9A-Z]{11,27}|(?i:u|user|customer)[-_ ]?\d+")


def check_one_user(table: Table, free: list[Column]) -> None:
    for column in best("user", free):
        if len(set(column.cells)) > 1:
            raise table.doubt(
                f"{column} holds several users",
                f"Leave out {option('as_user')}, or pass {option('drop', column.number)} to read "
                "them as one",
            )


def check_no_ratings(table: Table, free: list[Column]) -> None:
    """Reading ratings as events would turn a 1 out of 5 into praise."""
    numeric = [c for c in free if numbers(c.cells) and names.could_be_rating(c.name)]
    if found := [c for c in numeric if not (look_like_times(c.cells) or counts_up(c.cells))]:
        raise table.doubt(
            f"no column has a rating's name, but there are numbers in {listed(found)}",
            f"Pass {option('rating', found[0].number)} if they are ratings, "
            f"{option('amount', found[0].number)} if they are counts, or "
            f"{option('drop', [column.number for column in found[:5]])} to leave them out",
        )


def could_be_matrix(columns: list[Column]) -> bool:
    """Whether no id recurs in the first column, and the others hold only small numbers."""
    is_small = max(numbers(all_cells(columns[1:])), default=11) <= 10
    return len(columns) > 2 and is_small and len(columns[0].cells) > 1 and columns[0].is_unique


def check_not_matrix(table: Table, columns: list[Column]) -> None:
    if len(columns) < 4 or any(look_like_times(column.cells) for column in columns[:4]):
        return
    if could_be_matrix(columns) if len(columns) == 4 else numbers(all_cells(columns[1:])):
        raise _misplaced(
            table,
            f"its {len(columns)} columns have no usual names",
            f", or if each is an item, pass {option('wide', True)}",
        )


def check_user_first(table: Table, user: Column, item: Column) -> None:
    def mostly(pattern: re.Pattern[str], column: Column) -> bool:
        matches = [pattern.fullmatch(str(cell).strip()) for cell in column.cells]
        return matches.count(None) < len(matches) / 2

    user_is_item = mostly(_ITEM_ID, user) and not mostly(_ITEM_ID, item)
    item_is_user = mostly(_USER_ID, item) and not mostly(_USER_ID, user)
    if user_is_item or item_is_user:
        raise table.doubt(
            "the items seem to come before the users",
            f"Pass {option('user', item.number)} and {option('item', user.number)} if they do, or "
            f"{option('user', user.number)} and {option('item', item.number)} if not",
        )


def check_order(table: Table, roles: Roles, free: list[Column]) -> None:
    """Stop if columns taken by position are plainly in another order."""
    user, rating = roles["user"], roles["rating"]
    whole_ratings = all(value.is_integer() for value in numbers(rating.cells))
    like_ids = whole_ratings and len(set(numbers(rating.cells))) > 20
    for column in [user, roles["item"], *free[:1]]:
        values = numbers(column.cells)
        on_a_scale = bool(values) and min(values) >= 0 and max(values) <= 10
        has_halves = len(values) > 5 and any(value % 1 == 0.5 for value in values)
        if on_a_scale and (
            (like_ids and column is not user and len(set(values)) > 1)
            or (has_halves and whole_ratings and column not in free)
        ):
            cause = f"the ratings in {rating} look like ids, and {column} like ratings"
            raise _misplaced(table, cause)
    has_spare = any(0 < max(numbers(column.cells), default=0) <= 10 for column in free)
    if has_spare and len(user.cells) > 5 and counts_up(user.cells):
        raise _misplaced(table, f"{user} looks like row numbers")


def check_ratings(table: Table, column: Column) -> None:
    if look_like_times(column.cells):
        raise table.doubt(
            f"the ratings in {column} look like times",
            f"Pass {option('time', column.number)} if they are, or "
            f"{option('rating', column.number)} if not",
        )
    values = numbers(column.cells)
    # Play counts are large and varied too, but they spread over several powers of ten.
    varied = len(values) > 2 and len(set(values)) > len(values) / 2
    whole = all(value.is_integer() for value in values)
    is_count = names.fit(column.name, "rating") == 1
    if varied and whole and not is_count and min(values) > max(1e4, max(values) / 10):
        raise _misplaced(table, f"the ratings in {column} look like ids")


def _misplaced(table: Table, cause: str, alternative: str = "") -> InputError:
    options = f"{option('user')}, {option('item')} and {option('rating')}"
    return table.doubt(cause, f"Name the columns with {options}{alternative}")
