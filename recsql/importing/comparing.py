"""Works out what an import would change in the log. It only reads, so it needs no lock."""

import json
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from recsql.core.event_arrays import EventArrays, Vocabulary
from recsql.core.ratings import Indices
from recsql.errors import InputError
from recsql.importing import matching
from recsql.importing.screening import Screened, screened
from recsql.messages.remedies import option
from recsql.readers import LogRead
from recsql.store import Store

_MOST_SHARED_IDS = 0.1  # of an import's rows; an edit may change an event's item, but seldom does


@dataclass(frozen=True, eq=False)
class LogChanges:
    """To change an event, the stored row is deleted and the imported one inserted."""

    source: Screened[LogRead]
    inserted: EventArrays
    deleted: EventArrays
    relabelled: EventArrays  # stored rows of which only `sources` changes, to `new_sources`
    changed: int  # events that are both deleted and inserted
    new_guest_events: int
    lacking: int  # events that the synced source had, and now lacks
    synced_before: int  # all the events that the synced source had
    last_stored: EventArrays  # the last row of the log when it was compared, if there was one

    def are_current(self, store: Store) -> bool:
        """Whether they are still right, though other programs may have written meanwhile."""
        log, vocabularies = store.event_rows, self.inserted.vocabularies
        if not (
            self.source.is_current(store) and log.are_unchanged(self.deleted, self.last_stored)
        ):
            return False
        later = log.after(self.last_stored["rowid"].max(initial=0), vocabularies)
        imported, later = _comparable(store, self.inserted, later)
        found = matching.match(imported, later, np.zeros(len(later), bool))
        return not (found.partners >= 0).any()


def compare(store: Store, read: LogRead, sync: str | None) -> LogChanges:
    """With `sync`, the import is all that this source has, so its other events are removed."""
    source = screened(store, read)
    rows = source.read.as_arrays()
    store.event_rows.require_weights(source.read)
    stored = store.event_rows.possible_matches(rows, sync)
    imported, stored = _comparable(store, rows, stored)
    kept = matching.without_overlap(imported, source.read.starts)
    _require_event_ids(imported, kept)
    imported = imported.select(kept if not kept.all() else slice(None))

    names = rows.vocabularies["sources"]
    was_synced = _edited(names, stored["sources"], lambda each: each & {sync}) >= 0
    partners, superseded, siblings = matching.match(imported, stored, preferred=was_synced)
    imported = _inheriting(imported, stored, partners, siblings)
    if sync:
        imported = imported.with_columns(
            sources=_edited(names, imported["sources"], lambda each: each | {sync})
        )

    known, partner = np.flatnonzero(partners >= 0), partners[partners >= 0]
    differs = np.zeros(len(known), bool)
    for name in (*matching.ALL_COLUMNS, "event_id"):
        new, old = imported[name][known], stored[name][partner]
        differs |= (new != old) & ~(np.isnan(new) & np.isnan(old))

    lacking = was_synced & ~superseded
    lacking[partner] = False
    sources = stored["sources"].copy()
    sources[partner] = imported["sources"][known]
    sources[lacking] = _edited(names, sources[lacking], lambda each: each - {sync})

    deleted, inserted = superseded | (lacking & (sources < 0)), partners < 0
    new_guest_events = np.count_nonzero(imported["user_id"][inserted] < 0)
    deleted[partner[differs]] = inserted[known[differs]] = True
    relabelled = (sources != stored["sources"]) & ~deleted
    return LogChanges(
        source,
        inserted=imported.select(inserted if not inserted.all() else slice(None)),
        deleted=stored.select(deleted),
        relabelled=stored.select(relabelled).with_columns(new_sources=sources[relabelled]),
        changed=int(differs.sum()),
        new_guest_events=int(new_guest_events),
        lacking=int(lacking.sum()),
        synced_before=int(was_synced.sum()),
        last_stored=store.event_rows.last(rows.vocabularies),
    )


def _comparable(store: Store, *sides: EventArrays) -> list[EventArrays]:
    kinds = store.kinds.look_up(sides[0].vocabularies["kind"].texts)
    return [matching.comparable(side, kinds) for side in sides]


def _require_event_ids(imported: EventArrays, kept: np.ndarray) -> None:
    """Refuse ids that look like order numbers, which would keep only one line of each order."""
    ids, items = imported["event_id"], imported["item_id"]
    if not (dropped := ~kept & (ids >= 0)).any():
        return
    item_of_id = np.zeros(ids.max() + 1, np.int32)
    item_of_id[ids[kept & (ids >= 0)]] = items[kept & (ids >= 0)]
    clashes = np.flatnonzero(dropped & (items != item_of_id[ids]))
    if len(clashes) > max(_MOST_SHARED_IDS * len(ids), 1):
        example = imported.vocabularies["event_id"].texts[ids[clashes[0]]]
        raise InputError(
            f'Events on different items share ids such as "{example}", so only one of each would '
            "be kept. Nothing was imported. If those ids are orders, name their column with "
            f"{option('basket')} in place of {option('id')}. Otherwise leave it out with "
            f"{option('drop')}."
        )


def _inheriting(
    imported: EventArrays, stored: EventArrays, partners: np.ndarray, siblings: np.ndarray
) -> EventArrays:
    """Where an imported event has no id, basket or sources, it takes those of the stored one."""
    if not len(stored):
        return imported
    origins = {
        "event_id": partners,
        "basket_id": partners,
        "sources": np.where(partners >= 0, partners, siblings),
    }
    inherited = {
        name: np.where((imported[name] < 0) & (rows >= 0), stored[name][rows], imported[name])
        for name, rows in origins.items()
    }
    return imported.with_columns(**inherited)


def _edited(names: Vocabulary, sources: Indices, edit: Callable[[set], set]) -> Indices:
    """The column `sources` with each set of names edited. An empty set is NULL."""
    results = (edit({*json.loads(text)}) for text in [*names.texts, "[]"])
    texts = [json.dumps(sorted(each), ensure_ascii=False) if each else None for each in results]
    return names.encode(texts)[sources]
