"""Reading ratings, logs, pairs and contest files."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from recsql.errors import InputError
from recsql.messages.progress import Progress, silent
from recsql.messages.remedies import call, option
from recsql.readers.collect import LogRead, Part, RatingsRead, collect_log, collect_ratings
from recsql.readers.formats.delimited import SPACES
from recsql.readers.formats.sources import open_table
from recsql.readers.layout.contest import is_contest, split_contest
from recsql.readers.layout.header import read_header
from recsql.readers.layout.roles import LOG_ROLES, ROLES, choose_roles
from recsql.readers.long import read_long
from recsql.readers.messages import advice, counted, quoted, without_options
from recsql.readers.options import ReadOptions, Source
from recsql.readers.personal import add_years, match_titles
from recsql.readers.table import Table
from recsql.readers.values.ids import MAYBE_NOTHING
from recsql.readers.values.text import id_text
from recsql.readers.wide import read_wide

Titles = Callable[[], Mapping[str, str]]


def read(
    sources: Sequence[Source],
    options: ReadOptions | None,
    titles: Titles = dict,
    progress: Progress = silent,
) -> RatingsRead | LogRead:
    """The ratings or the log in some sources. `titles` gives the catalogue, for `as_user` alone.

    A caller that offers its users no options passes None, and errors then advise none.
    """
    if options is None:
        with without_options():
            return read(sources, ReadOptions(), titles, progress)
    if not sources:
        raise InputError("There is nothing to read. Name a file, or - for standard input.")
    options = _checked(options)
    parts: list[Part] = []
    notes: list[str] = []
    for source in sources:
        with open_table(source, options, "ratings", progress) as table:
            part = _read_part(table, options, titles, parts)
        if options.query is not None and not (len(part) or part.skipped):  # a quiet hour
            notes.append(f"{table.name}: the query returned no rows.")
            continue
        parts.append(_not_empty(part, table))
        if parts[-1].is_log != parts[0].is_log:
            cause = (
                "it is a log, and follows ratings"
                if parts[-1].is_log
                else "it holds ratings, and follows a log"
            )
            raise table.error(cause, "Import them separately")
        notes += table.notes
    if not parts:
        return collect_log([Part({})], notes)
    if not parts[0].is_log:
        return collect_ratings(parts, notes)
    log = collect_log(parts, notes)
    return log if log.is_export else replace(log, notes=[*notes, *_warnings(log)])


def read_pairs(source: Source, options: ReadOptions) -> list[tuple[str, str]]:
    """The (user, item) in each row of a source, in order. Errors advise no options."""
    with without_options(), open_table(source, options, "ratings") as table:
        read_header(table, options)
        if not table.columns:
            raise table.error("there are no pairs in it", "Give a user and an item on each line")
        roles = choose_roles(table, options, ids_only=True)
        part = read_long(table, {role: roles[role] for role in ROLES[:2]}, options)
    users, items = (
        [part.texts[role][code] for code in part.columns[role].tolist()] for role in ROLES[:2]
    )
    return list(zip(users, items, strict=True))


def read_contest(source: Source) -> tuple[RatingsRead, list[str]]:
    """A contest file's ratings, and the users that it requests lists for."""
    options = ReadOptions(delimiter=SPACES)
    with without_options(), open_table(source, options, "ratings") as table:
        if table.delimiter is None:
            remedy = f"Use {call('import_ratings')} for other formats"
            raise table.error("a contest file is plain text", remedy)
        requests = split_contest(table)
        part = _read_in_order(table, options)
    return collect_ratings([_not_empty(part, table)], table.notes), requests


def _checked(options: ReadOptions) -> ReadOptions:
    events = options.events or any(getattr(options, role) is not None for role in LOG_ROLES)
    options = replace(options, wide=options.wide or options.items_in_rows, events=events)
    wide, as_user = option("wide", True), option("as_user")
    if options.wide and (options.rating is not None or options.time is not None):
        raise InputError(f"A {wide} table has no rating or time column. Leave out that option.")
    if events and options.wide:
        raise InputError(f"A {wide} table cannot be read as a log. Leave out the options for logs.")
    if events and options.rating is not None:
        raise InputError(f"A log has no ratings. Use {option('amount')}, not {option('rating')}.")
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
        return Part({})
    if options.wide:
        return read_wide(table, options, earlier)
    roles = choose_roles(table, options)
    if "year" in roles:
        add_years(table, roles["item"], roles["year"])
    part = read_long(table, roles, replace(options, events="rating" not in roles))
    if options.as_user is not None and len(part):
        return match_titles(part, table, roles["item"], titles())
    return part


def _warnings(log: LogRead) -> Iterator[str]:
    """Signs that the item or the user column is not what it was taken for."""
    if itemless := np.count_nonzero(log.items.codes < 0):
        yield f"Found no item for {counted(int(itemless), 'event')}."
    counts = np.bincount(log.users.codes + 1)
    if counts[0] > counts.sum() / 2:
        remedy = advice(f" If another column tells them apart, name it with {option('user')}.", "")
        yield f"Most events are guests'.{remedy}"
    elif (busiest := log.users.texts[counts[1:].argmax()]) in ("0", "-1", *MAYBE_NOTHING):
        remedy = advice(f" If that means a guest, pass {option('missing', busiest)}.", "")
        yield f"The user with the most events is {quoted(busiest)}.{remedy}"


def _read_in_order(table: Table, options: ReadOptions) -> Part:
    roles = dict(zip(ROLES, table.columns, strict=False))
    return read_long(table, roles, options) if roles else Part({})


def _not_empty(part: Part, table: Table) -> Part:
    if len(part):
        return part
    cause = f" ({counted(part.skipped, 'bad row')} skipped)" if part.skipped else ""
    raise table.error(
        f"there are no ratings or events in it{cause}", "Check that it is the right file"
    )
