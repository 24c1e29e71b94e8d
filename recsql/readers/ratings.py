"""Reading ratings, pairs and contest files."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from recsql.errors import InputError
from recsql.progress import Progress, silent
from recsql.readers.collect import Part, RatingsRead, collect, part_of
from recsql.readers.formats.delimited import SPACES
from recsql.readers.formats.sources import open_table
from recsql.readers.layout.contest import is_contest, split_contest
from recsql.readers.layout.header import read_header
from recsql.readers.layout.roles import ROLES, choose_roles
from recsql.readers.long import read_long
from recsql.readers.messages import counted, without_options
from recsql.readers.options import ReadOptions, Source
from recsql.readers.personal import add_years, match_titles
from recsql.readers.table import Table
from recsql.readers.values.text import id_text
from recsql.readers.wide import read_wide
from recsql.remedies import call, option

Titles = Callable[[], Mapping[str, str]]


def read_ratings(
    sources: Sequence[Source],
    options: ReadOptions | None,
    titles: Titles = dict,
    progress: Progress = silent,
) -> RatingsRead:
    """The ratings in some sources. `titles` gives the catalogue, and only `as_user` asks for it.

    A caller that offers its users no options passes None, and errors then advise none.
    """
    if options is None:
        with without_options():
            return read_ratings(sources, ReadOptions(), titles, progress)
    if not sources:
        raise InputError("There is nothing to read. Name a file, or - for standard input.")
    options = _checked(options)
    parts: list[Part] = []
    notes: list[str] = []
    for source in sources:
        with open_table(source, options, "ratings", progress) as table:
            parts.append(_not_empty(_read_part(table, options, titles, parts), table))
        notes += table.notes
    return collect(parts, notes)


def read_pairs(source: Source, options: ReadOptions) -> list[tuple[str, str]]:
    """The (user, item) in each row of a source, in order. Errors advise no options."""
    with without_options(), open_table(source, options, "ratings") as table:
        read_header(table, options)
        if not table.columns:
            raise table.error("there are no pairs in it", "Give a user and an item on each line")
        roles = choose_roles(table, options, ids_only=True)
        part = read_long(table, {role: roles[role] for role in ROLES[:2]}, options)
    pairs = zip(part.users.tolist(), part.items.tolist(), strict=True)
    return [(part.user_ids[user], part.item_ids[item]) for user, item in pairs]


def read_contest(source: Source) -> tuple[RatingsRead, list[str]]:
    """A contest file's ratings, and the users that it requests lists for."""
    options = ReadOptions(delimiter=SPACES)
    with without_options(), open_table(source, options, "ratings") as table:
        if table.delimiter is None:
            remedy = f"Use {call('import_ratings')} for other formats"
            raise table.error("a contest file is plain text", remedy)
        requests = split_contest(table)
        part = _read_in_order(table, options)
    return collect([_not_empty(part, table)], table.notes), requests


def _checked(options: ReadOptions) -> ReadOptions:
    options = replace(options, wide=options.wide or options.items_in_rows)
    wide, as_user = option("wide", True), option("as_user")
    if options.wide and (options.rating is not None or options.time is not None):
        raise InputError(f"A {wide} table has no rating or time column. Leave out that option.")
    if options.as_user is None:
        return options
    if options.wide or options.user is not None:
        raise InputError(
            f"{as_user} is for a file with no users. Leave out {option('user')} and {wide}."
        )
    if not id_text(options.as_user).strip():
        raise InputError(f"{as_user} is empty. Give it the id to store these ratings under.")
    return replace(options, as_user=id_text(options.as_user))


def _read_part(table: Table, options: ReadOptions, titles: Titles, earlier: list[Part]) -> Part:
    if not options.wide and options.header is None and is_contest(table):
        split_contest(table)
        return _read_in_order(table, options)
    read_header(table, options)
    if not table.columns:
        return part_of([])
    if options.wide:
        return read_wide(table, options, earlier)
    roles = choose_roles(table, options)
    if "year" in roles:
        add_years(table, roles["item"], roles["year"])
    part = read_long(table, roles, options)
    if options.as_user is not None and len(part.items):
        return match_titles(part, table, roles["item"], titles())
    return part


def _read_in_order(table: Table, options: ReadOptions) -> Part:
    roles = dict(zip(ROLES, table.columns, strict=False))
    return read_long(table, roles, options) if roles else part_of([])


def _not_empty(part: Part, table: Table) -> Part:
    if len(part.values):
        return part
    cause = f" ({counted(part.skipped, 'bad row')} skipped)" if part.skipped else ""
    raise table.error(f"there are no ratings in it{cause}", "Check that it is the right file")
