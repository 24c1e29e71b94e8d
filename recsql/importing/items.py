"""Imports a catalogue: titles, tags and what is available."""

from recsql.messages.remedies import call
from recsql.readers import ItemsRead
from recsql.rows import ItemsSummary
from recsql.store import Database, Store


def import_items(database: Database, read: ItemsRead) -> ItemsSummary:
    notes = [*read.notes]
    with database.writing(create=True) as store:
        erased = _erased(store, read.item_ids)
        meant = _meant(store, [id_ for id_ in read.item_ids if id_ not in erased])
        titles = {meant[id_]: title for id_, title in read.titles.items() if id_ in meant}
        available = {meant[id_]: state for id_, state in read.available.items() if id_ in meant}
        tags = {(meant[id_], *rest) for id_, *rest in read.tag_origins if id_ in meant}
        store.catalogue_writer.add(titles, [])
        store.catalogue_writer.replace_imported_tags([*meant.values()], read.tag_headings, tags)
        store.catalogue_writer.set_available(available)
    if erased:
        notes.append(
            f"Left out {len(erased):,} forgotten item{'s' * (len(erased) > 1)}. To let one in "
            f"again, run {call('forget', item=..., undo=True)}."
        )
    hidden = [*available.values()].count(False)
    return ItemsSummary(len(titles), len({(id_, tag) for id_, _, tag in tags}), notes, hidden)


def _erased(store: Store, item_ids: list[str]) -> set[str]:
    """The items that were forgotten, and that nobody has acted on since."""
    found = [
        item_ids[item] for _, item, _ in store.erasures.among([], item_ids) if item is not None
    ]
    return set(store.catalogue.unknown(found))


def _meant(store: Store, item_ids: list[str]) -> dict[str, str]:
    """What each id means now. A merged id's row is dropped if the new id has a row of its own."""
    merged, given = store.merges.of_items(item_ids), set(item_ids)
    return {id_: merged.get(id_, id_) for id_ in item_ids if merged.get(id_) not in given}
