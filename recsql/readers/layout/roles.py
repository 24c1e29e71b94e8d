"""Which column holds the user, the item, the rating and the time."""

from recsql.readers import names
from recsql.readers.layout import doubts
from recsql.readers.layout.columns import Roles, best, find_column, first, kept_columns, only
from recsql.readers.messages import listed
from recsql.readers.names import Role
from recsql.readers.options import ReadOptions
from recsql.readers.table import Column, Table, filled
from recsql.readers.values.numbers import numbers
from recsql.readers.values.times import could_be_times, look_like_times
from recsql.remedies import option

ROLES: tuple[Role, ...] = ("user", "item", "rating", "time")  # in their usual order


def choose_roles(table: Table, options: ReadOptions, *, ids_only: bool = False) -> Roles:
    """The column of each role: by option, else by name, else by position."""
    choice = _Choice(table, options, ids_only)
    if table.is_export and not choice.roles and not options.drop and options.as_user is None:
        return dict(zip(ROLES, table.columns, strict=True))
    if table.names:
        choice.by_name()
    else:
        choice.by_position()
    if "rating" in choice.roles and options.rating is None:
        doubts.check_ratings(table, choice.roles["rating"])
    return choice.roles


class _Choice:
    """The columns given a role so far, and those still free."""

    def __init__(self, table: Table, options: ReadOptions, ids_only: bool) -> None:
        self.table, self.ids_only = table, ids_only
        self.ids: list[Role] = ["user", "item"] if options.as_user is None else ["item"]
        self.free = kept_columns(table, options)
        self.roles: Roles = {}
        for role in ROLES:
            if (given := getattr(options, role)) is not None:
                column = find_column(table, given, role)
                if column in self.roles.values():
                    remedy = f"Give {option(role)} another column"
                    raise table.doubt(f"{column} is given two roles", remedy)
                self.assign(role, column)

    def assign(self, role: Role, column: Column | None) -> None:
        """Give a role its column, unless it has one already."""
        if column and role not in self.roles:
            self.roles[role] = column
            self.free = [other for other in self.free if other is not column]

    def by_name(self) -> None:
        self.free = [column for column in self.free if not _numbers_rows(column)]
        if "user" not in self.ids:
            doubts.check_one_user(self.table, self.free)
            # One person's export comes from another site, so its titles beat its ids.
            self.assign("item", first(best("title", self.free)))
            self.assign("year", first(best("year", self.free)))
        wanted: list[Role] = self.ids if self.ids_only else [*self.ids, "rating"]
        for role in wanted:
            if role not in self.roles:
                self.assign(role, only(self.table, role, self.free))
        if not self.ids_only:
            named = [column for column in self.free if names.fit(column.name, "time")]
            self.assign("time", first(best("time", [c for c in named if could_be_times(c.cells)])))
        if unnamed := [role for role in self.ids if role not in self.roles]:
            self._place_unnamed(unnamed)
        if "rating" not in self.roles and not self.ids_only:
            doubts.check_likes(self.table, self.free)

    def _place_unnamed(self, unnamed: list[Role]) -> None:
        """Give unfamiliar names their roles by position, if they stand in the usual order."""
        free = self.free
        in_order = sorted([*free, *self.roles.values()], key=lambda column: column.index)
        places = dict(zip(ROLES[:2], in_order, strict=False))
        unfamiliar = all(
            not names.is_known(column.name) or names.plain(column.name) in ("id", "name")
            for column in free
        )
        if unfamiliar and free == [places.get(role) for role in unnamed]:
            self.roles.update(zip(unnamed, free, strict=True))
            self.free = []
        elif unfamiliar and not self.roles and len(free) <= 4 and not doubts.could_be_matrix(free):
            self.by_position()
        else:
            if_wide = f"{option('wide', True)} if each column is an item"
            raise self.table.doubt(
                f"no {' or '.join(unnamed)} column among {listed(self.table.columns)}",
                f"Name it with {' and '.join(map(option, unnamed))}, or pass "
                + (if_wide if "item" in unnamed else f"{option('as_user')} with an id"),
            )

    def by_position(self) -> None:
        guessed = not self.roles
        # A delimiter that ends each line leaves an empty column.
        self.free = [column for column in self.free if column.index < 3 or filled(column.cells)]
        if guessed and not self.ids_only:
            doubts.check_not_matrix(self.table, self.free)
        for role in self.ids:
            self.assign(role, first(self.free))
            if role not in self.roles:
                remedy = f"If the columns were not told apart, pass {option('delimiter')}"
                raise self.table.doubt(f"there is no column for the {role}", remedy)
        guessed = guessed and "user" in self.roles
        if guessed:
            doubts.check_user_first(self.table, self.roles["user"], self.roles["item"])
        if self.ids_only:
            return
        self.assign("rating", first(self.free))
        self.assign("time", first(c for c in self.free[:1] if look_like_times(c.cells)))
        if guessed and "rating" in self.roles:
            doubts.check_order(self.table, self.roles, self.free)
            if [column.index for column in self.free] == [3] and numbers(self.free[0].cells):
                self.assign("time", self.free[0])


def _numbers_rows(column: Column) -> bool:
    is_key = names.plain(column.name) == "id" and column.is_unique
    return is_key or names.is_row_number(column.name)
