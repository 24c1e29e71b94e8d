"""Reading ratings, pairs and contest files."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from recsql.errors import RecsqlError
from recsql.progress import Progress, silent
from recsql.readers.bad_rows import BadRows
from recsql.readers.collect import Part, RatingsRead, collect
from recsql.readers.columns import Columns, choose_columns
from recsql.readers.contest import is_contest, split_contest
from recsql.readers.delimited import SPACES
from recsql.readers.header import Header, read_header
from recsql.readers.ids import id_text
from recsql.readers.long import read_long
from recsql.readers.options import ReadOptions, Source
from recsql.readers.personal import match_titles
from recsql.readers.sources import open_table
from recsql.readers.table import Table, counted
from recsql.readers.wide import read_wide

_CONTEST_COLUMNS: Columns = {"user": 0, "item": 1, "rating": 2}


def read_ratings(
    sources: Sequence[Source],
    options: ReadOptions,
    titles: Callable[[], Mapping[str, str]] = dict,
    progress: Progress = silent,
) -> RatingsRead:
    """The ratings in some sources. `titles` gives the catalogue, and only `as_user` asks for it."""
    if not sources:
        raise RecsqlError("There is nothing to read. Name a file, or - for standard input.")
    options = _checked(options)
    parts: list[Part] = []
    for source in sources:
        with open_table(source, options, "ratings", progress) as table:
            if options.wide:
                part = read_wide(table, options, parts)
            elif options.header is None and is_contest(table):
                part, _ = _read_contest(table, options)
            else:
                part = _read_rows(table, options, titles)
            parts.append(_not_empty(part, table))
    return collect(parts)


def read_pairs(source: Source, options: ReadOptions) -> list[tuple[str, str]]:
    """The (user, item) in each row of a source, in order."""
    with open_table(source, options, "ratings") as table:
        header = read_header(table, options)
        if not header.sample:
            raise table.error("there are no pairs in it. Give a user and an item on each line.")
        chosen = choose_columns(header, options, ids_only=True)
        columns: Columns = {role: chosen[role] for role in chosen if role in ("user", "item")}
        bad = BadRows(header, options.skip_bad_rows, "Fix it and try again.")
        part = read_long(header, columns, options, bad)
    pairs = zip(part.users.tolist(), part.items.tolist(), strict=True)
    return [(part.user_ids[user], part.item_ids[item]) for user, item in pairs]


def read_contest(source: Source) -> tuple[RatingsRead, list[str]]:
    """A contest file's ratings, and the users that it requests lists for."""
    options = ReadOptions(delimiter=SPACES)
    with open_table(source, options, "ratings") as table:
        if table.delimiter is None:
            raise table.error("a contest file is plain text. Use recsql import for other formats.")
        part, requests = _read_contest(table, options, "Fix it and try again.")
        return collect([_not_empty(part, table)]), requests


def _checked(options: ReadOptions) -> ReadOptions:
    options = replace(options, wide=options.wide or options.items_in_rows)
    if options.wide and (options.rating is not None or options.time is not None):
        raise RecsqlError("A --wide table has no rating or time column. Leave out that flag.")
    if options.as_user is None:
        return options
    if options.wide or options.user is not None:
        raise RecsqlError("--as-user is for a file with no users. Leave out --user and --wide.")
    if not id_text(options.as_user).strip():
        raise RecsqlError("--as-user is empty. Give it the id to store these ratings under.")
    return replace(options, as_user=id_text(options.as_user))


def _read_rows(table: Table, options: ReadOptions, titles: Callable[[], Mapping[str, str]]) -> Part:
    header = read_header(table, options)
    if not header.sample:
        raise table.error("there are no ratings in it. Check that it is the right file.")
    columns = choose_columns(header, options)
    part = read_long(header, columns, options, BadRows(header, options.skip_bad_rows))
    if options.as_user is not None and len(part.items):
        return match_titles(part, header, columns["item"], titles())
    return part


def _read_contest(
    table: Table, options: ReadOptions, remedy: str | None = None
) -> tuple[Part, list[str]]:
    ratings, requests = split_contest(table)
    note = (
        f"{table.name}: it is a contest file, so its first line and "
        f"{counted(len(requests), 'request')} are not ratings."
    )
    header = Header(ratings, None, 3, ratings.peek(), [note])
    bad = BadRows(header, options.skip_bad_rows, remedy)
    return read_long(header, _CONTEST_COLUMNS, options, bad), requests


def _not_empty(part: Part, table: Table) -> Part:
    if len(part.values):
        return part
    cause = f" ({counted(part.skipped, 'bad row')} skipped)" if part.skipped else ""
    raise table.error(f"there are no ratings in it{cause}. Check that it is the right file.")
