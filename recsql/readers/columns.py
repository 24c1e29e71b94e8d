"""Which column holds the user, the item, the rating and the time."""

from dataclasses import dataclass

from recsql.errors import RecsqlError
from recsql.readers import names
from recsql.readers.cells import numbers
from recsql.readers.header import Header
from recsql.readers.options import ReadOptions
from recsql.readers.table import is_empty
from recsql.readers.times import could_be_time, look_like_times

_DISLIKES = {"dislike", "disliked", "unlike", "down", "downvote", "thumbsdown", "negative"}
_NAME_THEM = "Name the columns with --user, --item and --rating"

Columns = dict[names.Role, int]


@dataclass
class _Choice:
    """The columns given a role so far, and those still free."""

    header: Header
    free: list[int]
    roles: Columns

    def assign(self, role: names.Role, index: int | None) -> None:
        if index is not None:
            self.roles[role] = index
            self.free = [other for other in self.free if other != index]

    def by_name(self, role: names.Role) -> None:
        if role not in self.roles:
            self.assign(role, self.header.only(role, self.free))


def choose_columns(header: Header, options: ReadOptions, *, ids_only: bool = False) -> Columns:
    """The column of each role: by flag, else by name, else by position. Doubt is an error."""
    choice = _from_flags(header, options)
    if header.is_export and not choice.roles and not options.drop and options.as_user is None:
        return {"user": 0, "item": 1, "rating": 2, "time": 3}
    ids: list[names.Role] = ["user", "item"] if options.as_user is None else ["item"]
    if header.names:
        _by_names(choice, ids, options, ids_only)
    else:
        _by_position(choice, ids, ids_only)
    if "rating" in choice.roles and options.rating is None:
        _check_ratings(choice)
    return choice.roles


def _from_flags(header: Header, options: ReadOptions) -> _Choice:
    choice = _Choice(header, header.kept(options), {})
    flags: list[names.Role] = ["user", "item", "rating", "time"]
    for role in flags:
        if (column := getattr(options, role)) is not None:
            index = header.index(column, f"--{role}")
            if index in choice.roles.values():
                raise header.table.error(
                    f"{header.label(index)} is given two roles. Give --{role} another column."
                )
            choice.assign(role, index)
    return choice


def _by_names(choice: _Choice, ids: list[names.Role], options: ReadOptions, ids_only: bool) -> None:
    header = choice.header
    choice.free = [
        index
        for index in choice.free
        if not names.is_row_number(header.name(index))
        and not (names.plain(header.name(index)) == "id" and _is_unique(header, index))
    ]
    if options.as_user is not None:
        _personal_columns(choice)
    for role in ids:
        choice.by_name(role)
    if not ids_only:
        choice.by_name("rating")
        if "time" not in choice.roles:
            timed = [index for index in choice.free if _could_be_times(header.cells(index))]
            choice.assign("time", next(iter(header.best("time", timed)), None))
    if unnamed := [role for role in ids if role not in choice.roles]:
        _place_unnamed(choice, unnamed, ids_only)
    if "rating" not in choice.roles and not ids_only:
        _refuse_unnamed_ratings(choice)


def _is_unique(header: Header, index: int) -> bool:
    cells = header.cells(index)
    return len(set(cells)) == len(cells)


def _personal_columns(choice: _Choice) -> None:
    """One person's export comes from another site, so its titles count for more than its ids."""
    header = choice.header
    for index in header.best("user", choice.free):
        if len(set(header.cells(index))) > 1:
            raise header.table.error(
                f"{header.label(index)} holds several users. Leave out --as-user, or pass "
                f"--drop {index + 1} to read them as one."
            )
    if "item" not in choice.roles:
        choice.assign("item", next(iter(header.best("title", choice.free)), None))
    choice.assign("year", next(iter(header.best("year", choice.free)), None))


def _place_unnamed(choice: _Choice, unnamed: list[names.Role], ids_only: bool) -> None:
    """Give unfamiliar names their roles by position, if they stand in the usual order."""
    header, free = choice.header, choice.free
    in_order = sorted([*free, *choice.roles.values()])
    places = dict(zip(["user", "item"], in_order, strict=False))
    unfamiliar = [
        index
        for index in free
        if not names.is_known(header.name(index))
        or names.plain(header.name(index)) in ("id", "name")
    ]
    if free == unfamiliar == [places.get(role) for role in unnamed]:
        for role, index in zip(unnamed, free, strict=True):
            choice.assign(role, index)
    elif (
        not choice.roles
        and free == unfamiliar
        and len(free) <= 4
        and not _could_be_matrix(header, free)
    ):
        _by_position(choice, unnamed, ids_only)
    else:
        remedy = "--wide if each column is an item" if "item" in unnamed else "--as-user ID"
        raise header.table.error(
            f"no {' or '.join(unnamed)} column among {header.labels()}. "
            f"Name it with {' and '.join(f'--{role}' for role in unnamed)}, or pass {remedy}."
        )


def _could_be_matrix(header: Header, columns: list[int]) -> bool:
    """Whether no id recurs in the first column, and the others hold only small numbers."""
    rest = numbers(cell for index in columns[1:] for cell in header.cells(index))
    is_small = bool(rest) and max(rest) <= 10
    return (
        len(columns) > 2 and len(header.sample) > 1 and is_small and _is_unique(header, columns[0])
    )


def _refuse_unnamed_ratings(choice: _Choice) -> None:
    """Reading ratings as likes would turn a 1 out of 5 into praise."""
    header = choice.header
    found = [
        index
        for index in choice.free
        if names.could_be_rating(header.name(index))
        and numbers(header.cells(index))
        and not (look_like_times(header.cells(index)) or header.counts_rows(index))
    ]
    if found:
        raise header.table.error(
            f"no column has a rating's name, but there are numbers in {header.labels(found)}. "
            f"Pass --rating {found[0] + 1} to use them, or "
            f"{' '.join(f'--drop {index + 1}' for index in found[:5])} to read rows as likes."
        )
    for index in choice.free:
        for cell in header.cells(index):
            if names.plain(str(cell)) in _DISLIKES:
                raise header.table.error(
                    f'there is no rating column, but {header.label(index)} holds "{cell}", so not '
                    f"every row is a like. Turn it into numbers, or pass --drop {index + 1}."
                )


def _by_position(choice: _Choice, ids: list[names.Role], ids_only: bool) -> None:
    header, guessed = choice.header, not choice.roles
    choice.free = [
        index
        for index in choice.free
        if index < 3 or not all(map(is_empty, header.cells(index)))  # a delimiter ends each line
    ]
    if guessed and not ids_only and _holds_only_ratings(header, choice.free):
        raise header.table.error(
            f"its {len(choice.free)} columns have no usual names. If each is an item, pass --wide. "
            f"Otherwise: {_NAME_THEM.lower()}."
        )
    for role in ids:
        if role not in choice.roles:
            if not choice.free:
                raise header.table.error(
                    f"there is no column for the {role}. Is --delimiter needed?"
                )
            choice.assign(role, choice.free[0])
    if ids_only:
        return
    if "rating" not in choice.roles and choice.free:
        choice.assign("rating", choice.free[0])
    if "time" not in choice.roles and choice.free and look_like_times(header.cells(choice.free[0])):
        choice.assign("time", choice.free[0])
    if guessed and "user" in choice.roles and "rating" in choice.roles:
        _check_order(choice)
        if "time" not in choice.roles and choice.free == [3] and numbers(header.cells(3)):
            choice.assign("time", 3)


def _holds_only_ratings(header: Header, columns: list[int]) -> bool:
    """Whether a table with no usual names looks like a matrix."""
    if len(columns) < 4 or any(look_like_times(header.cells(index)) for index in columns[:4]):
        return False
    if len(columns) == 4:
        return _could_be_matrix(header, columns)
    return bool(numbers(cell for index in columns[1:] for cell in header.cells(index)))


def _check_order(choice: _Choice) -> None:
    """Stop if columns taken by position are plainly in another order."""
    header, roles = choice.header, choice.roles
    ratings = numbers(header.cells(roles["rating"]))
    like_ids = len(set(ratings)) > 20 and all(value.is_integer() for value in ratings)
    for index in [roles["user"], roles["item"], *choice.free[:1]]:
        values = numbers(header.cells(index))
        on_a_scale = bool(values) and min(values) >= 0 and max(values) <= 10
        has_halves = any(value % 1 == 0.5 for value in values)
        whole_ratings = all(value.is_integer() for value in ratings)
        if on_a_scale and (
            (like_ids and index != roles["user"] and len(set(values)) > 1)
            or (has_halves and whole_ratings and index not in choice.free and len(values) > 5)
        ):
            raise _misplaced(
                header, roles["rating"], f"ids, and {header.label(index)} like ratings"
            )
    has_spare = any(0 < max(numbers(header.cells(i)), default=0) <= 10 for i in choice.free)
    if has_spare and len(header.sample) > 5 and header.counts_rows(roles["user"]):
        raise header.table.error(
            f"{header.label(roles['user'])} looks like row numbers. {_NAME_THEM}."
        )


def _check_ratings(choice: _Choice) -> None:
    header, index = choice.header, choice.roles["rating"]
    if look_like_times(header.cells(index)):
        raise header.table.error(
            f"the ratings in {header.label(index)} look like times. "
            f"Pass --time {index + 1} if they are, or --rating {index + 1} if not."
        )
    values = numbers(header.cells(index))
    # Play counts are large and varied too, but they spread over several powers of ten.
    varied = len(values) > 2 and len(set(values)) > len(values) / 2
    whole = all(value.is_integer() for value in values)
    is_count = names.fit(header.name(index), "rating") == 1
    if varied and whole and not is_count and min(values) > max(1e4, max(values) / 10):
        raise _misplaced(header, index, "ids")


def _misplaced(header: Header, rating: int, what: str) -> RecsqlError:
    return header.table.error(
        f"the ratings in {header.label(rating)} look like {what}. {_NAME_THEM}."
    )


def _could_be_times(cells: list[object]) -> bool:
    filled = [cell for cell in cells if not is_empty(cell)][:20]
    return not filled or any(map(could_be_time, filled))
