"""Which column holds the user, the item, the time, and the rating or a log's other parts."""

from recsql.messages.remedies import option
from recsql.readers import names
from recsql.readers.layout import doubts, logs
from recsql.readers.layout.columns import Roles, best, find_column, first, kept_columns, only
from recsql.readers.messages import listed
from recsql.readers.names import Role
from recsql.readers.options import ReadOptions
from recsql.readers.table import EXPORTS, Column, Table, filled
from recsql.readers.values.numbers import numbers
from recsql.readers.values.times import could_be_times, look_like_times

ROLES: tuple[Role, ...] = ("user", "item", "rating", "time")  # in their usual order
LOG_ROLES: tuple[Role, ...] = ("kind", "amount", "basket", "title", "id")


def choose_roles(table: Table, options: ReadOptions, *, ids_only: bool = False) -> Roles:
    """The column of each role: by option, else by name, else by position."""
    choice = _Choice(table, options, ids_only)
    if table.is_export and not choice.roles and not options.drop and options.as_user is None:
        roles = dict(zip(EXPORTS[tuple(table.names or ())], table.columns, strict=True))
        return {role: roles[role] for role in roles if role != "rating" or not options.events}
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
        self.table, self.ids_only, self.events = table, ids_only, options.events
        self.ids: list[Role] = ["user", "item"] if options.as_user is None else ["item"]
        self.free = kept_columns(table, options)
        self.roles: Roles = {}
        for role in (*ROLES, *LOG_ROLES):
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
        if "item" not in self.roles:  # a shop that has no SKUs still exports their column
            used = [column for column in self.free if filled(column.cells)]
            self.assign("item", only(self.table, "item", used))
        for role in self.ids:
            if role not in self.roles:
                self.assign(role, only(self.table, role, self.free))
        if not self.ids_only:
            if "rating" not in self.roles and not self._is_log():
                self.assign("rating", only(self.table, "rating", self.free))
            named = [column for column in self.free if names.fit(column.name, "time")]
            self.assign("time", first(best("time", [c for c in named if could_be_times(c.cells)])))
        unnamed = [role for role in self.ids if role not in self.roles]
        if "rating" not in self.roles and not self.ids_only and len(self.free) > len(unnamed):
            self._name_log_columns()
        if unnamed:
            self._place_unnamed(unnamed)
        if "rating" not in self.roles and not self.ids_only:
            of_plays = any(names.plain(column.name) == "msplayed" for column in self.free)
            of_acts = any(role in self.roles for role in ("kind", "amount", "basket"))
            self._check_log(is_plain=self.events or of_acts or of_plays)

    def _is_log(self) -> bool:
        """A count or a "value" is a rating only where no other column shows a log."""
        rated = best("rating", self.free)
        if self.events or all(map(logs.holds_kinds, rated)):
            return True
        if not all(names.fit(c.name, "amount") or names.plain(c.name) == "value" for c in rated):
            return False
        others = [c for c in self.free if not names.fit(c.name, "rating")]
        has_quantity = any(names.fit(c.name, "amount") == names.QUANTITY for c in others)
        return bool(
            has_quantity or logs.basket_column(others) or logs.kind_column(self.table, others)
        )

    def _name_log_columns(self) -> None:
        self.assign("basket", logs.basket_column(self.free))
        if "item" in self.roles:  # else a ticket shop's `event_id` may be the item
            self.assign("id", logs.id_column(self.table, self.free))
        self.assign("title", logs.title_column(self.free, self.roles.get("item")))
        if "kind" not in self.roles:
            self.assign("kind", logs.kind_column(self.table, self.free))
        if "time" in self.roles and self.roles["time"].name == "acted_at":  # recsql's own names
            self.assign("amount", first(c for c in self.free if c.name == "amount"))
        if "amount" not in self.roles:
            # On an order, a weight may be in grams.
            counts = [
                c
                for c in self.free
                if "basket" not in self.roles or names.plain(c.name) != "weight"
            ]
            self.assign("amount", only(self.table, "amount", counts))

    def _check_log(self, is_plain: bool) -> None:
        """Stop at a column left over that may say how much each row counts."""
        if "amount" not in self.roles:
            logs.check_no_amounts(self.table, self.free)
        if not is_plain:
            doubts.check_no_ratings(self.table, self.free)
        if "kind" not in self.roles:
            logs.check_no_kinds(self.table, self.free, is_plain)

    def _place_unnamed(self, unnamed: list[Role]) -> None:
        """Give unfamiliar names their roles by position, if they stand in the usual order."""
        free = self.free
        in_order = sorted([*free, *self.roles.values()], key=lambda column: column.index)
        places = dict(zip(ROLES[:2], in_order, strict=False))
        unfamiliar = all(
            not names.is_known(column.name) or names.plain(column.name) in ("id", "name")
            for column in free
        )
        in_place = free == [places.get(role) for role in unnamed]
        if unfamiliar and in_place and not any(map(logs.holds_kinds, free)):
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
        if "rating" not in self.roles:
            self.assign("kind", logs.kind_column(self.table, self.free))
            timed = [column for column in self.free if look_like_times(column.cells)]
            if self.events or "kind" in self.roles or timed == self.free:
                self.assign("time", first(timed))
                self._check_log(is_plain="amount" in self.roles)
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
