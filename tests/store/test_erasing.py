"""`forget`, its blocks, and `prune`."""

import pytest

from recsql import InputError, NotFoundError
from tests import oracle
from tests.checks import assert_pairs_are_true, assert_totals_are_true

ORDERS = oracle.ROOT / "examples" / "orders.csv"


def rated(recommender):
    return {f"{user} {item}" for user, item, *_ in recommender.export()}


def test_a_forgotten_user_stays_out_of_imports_until_undone(run, empty):
    run("import", ORDERS)
    run("forget", "ann")
    run("log", "ann", "OAT")
    assert "Left out 5 rows" in run("import", ORDERS).stderr
    assert {pair for pair in rated(empty) if "ann" in pair} == {"ann OAT"}
    run("forget", "ann", "--undo")
    assert "5 events added" in run("import", ORDERS).stdout
    assert "never forgotten" in run("forget", "ann", "--undo", code=1).stderr


def test_erasure_covers_ratings_and_later_ones_count_again(example):
    example.forget(7)
    example.forget(1, 2)
    assert example.import_ratings(oracle.EXAMPLE).left_out == 4
    assert not {"7 2", "1 2"} & rated(example) and "1 1" in rated(example)
    assert example.import_ratings([(7, 2, 5, 4e9), (7, 3, 5, 1e9)]).added == 1


def test_forgetting_a_rating_of_stars_removes_its_events(example):
    example.log_event(7, 2, kind="view")
    example.log_event(7, 4, kind="view")
    example.forget(7, 2)
    assert [event.item_id for event in example.export_events()] == ["4"]


@pytest.mark.parametrize("who", [{"user": "bot"}, {"item": "POST"}])
def test_a_block_ignores_what_comes_next_by_every_way_in(empty, client, who):
    empty.import_ratings(ORDERS)
    before = rated(empty)
    empty.forget(**who, block=True)
    row = {"user_id": "bot", "item_id": "POST"}
    with pytest.warns(UserWarning, match="blocked"):
        assert empty.write_events([row]) + empty.write_ratings([row | {"rating": 1}]) == 0
    assert empty.import_ratings([row | {"acted_at": 4e9}]).left_out == 1
    client.execute("INSERT INTO events (user_id, item_id) VALUES ('bot', 'POST'), ('bo', 'MUG')")
    client.execute(
        "INSERT INTO ratings VALUES ('bot', 'POST', 1, NULL), ('bots', 'POSTS', 1, NULL)"
    )
    assert rated(empty) - before == {"bo MUG", "bots POSTS"}
    empty.forget(**who, undo=True)
    client.execute("INSERT INTO events (user_id, item_id) VALUES ('bot', 'POST')")
    assert "bot POST" in rated(empty)


def test_no_byte_of_an_id_stays_even_if_a_careless_client_wrote_it(empty, path, client):
    empty.import_ratings(ORDERS)
    client.executescript("PRAGMA secure_delete = OFF; PRAGMA synchronous = OFF")
    names = [f"person{number:02}@example.com" for number in range(12)]
    rows = [(name, f"item{item}") for item in range(40) for name in names]
    client.executemany("INSERT INTO events (user_id, item_id) VALUES (?, ?)", rows)
    empty.merge_users(names[0], names[1])
    for name in names[1:]:
        empty.forget(name, block=name == names[2])
        stored = path.read_bytes() + path.with_name("recsql.db-wal").read_bytes()
        assert name.encode() not in stored and names[0].encode() not in stored


@pytest.mark.parametrize("model", ["affinity", "ease", "als", "popular"])
def test_a_forgotten_item_is_in_no_list_even_before_retraining(example, path, client, model):
    from recsql import Recommender

    if model != "affinity":
        example.train(model)
    example.use(model)
    with Recommender(path, in_memory=True) as server:
        assert "6" in [row.item_id for row in server.recommend(7)]
        assert example.forget(item="The Last Orchard") == 6
        example.import_ratings(oracle.EXAMPLE)
        example.import_items(oracle.FILMS)
        rows = [*server.recommend(7, new=1), *example.recommend(7), *example.recommend_all()]
    assert rows and "6" not in [row.item_id for row in rows]
    assert client.execute("SELECT * FROM recommendations WHERE item_id = 6").fetchall() == []
    assert_pairs_are_true(client)
    assert_totals_are_true(client)
    with pytest.raises(NotFoundError):
        example.similar(6)


def test_prune_drops_old_events_for_good_and_shrinks_the_file(run, empty, path):
    empty.import_ratings([{"user": n, "item": n % 7, "time": 1e9 + n} for n in range(3000)])
    empty.import_ratings(ORDERS)
    before = empty.status().bytes
    assert "Removed 3,006 events" in run("prune", "--before", "2024-05-21").stdout
    assert path.stat().st_size < before - 200_000
    assert "Left out 6 rows" in run("import", ORDERS).stderr
    assert rated(empty) == {"ann TEA", "cy JAM"} and empty.check() == []
    with pytest.raises(InputError, match="future"):
        empty.prune("2999-01-01")
