import pytest

from recsql import InputError, Recommender
from tests import oracle
from tests.checks import assert_pairs_are_true, assert_totals_are_true, view_scores

ORDERS = oracle.ROOT / "examples" / "orders.csv"


def ratings(recommender):
    return {f"{user} {item}": rating for user, item, rating, _ in recommender.export()}


def test_a_guest_who_signs_in_brings_their_history_and_their_id(run, empty, client):
    run("import", ORDERS)
    empty.rate("cy", "OAT", 4)
    assert (
        run("merge", "user", "cy", "bo").stdout
        == "User cy now means bo. Moved 2 ratings and 2 events.\n"
    )
    expected = {"ann JAM": 1, "ann TEA": 5, "bo JAM": 2, "bo OAT": 6, "bo TEA": 1}
    assert "0 events added" in run("import", ORDERS).stdout and ratings(empty) == expected
    client.execute("INSERT INTO events (user_id, item_id) VALUES ('cy', 'TEA')")
    client.execute("INSERT INTO ratings VALUES ('cy', 'MUG', 3, NULL)")
    assert empty.log_event("cy", "TEA").user_id == "bo"
    assert ratings(empty) == expected | {"bo TEA": 3, "bo MUG": 3}
    assert empty.predict("cy", "TEA") == empty.predict("bo", "TEA")
    assert empty.rating_count("cy") == 4 and empty.check() == []


def test_merges_chain_and_repeat_but_never_join_two_people_by_accident(empty):
    empty.import_ratings(ORDERS)
    for old, new in ("cookie", "cy"), ("cy", "new"), ("cookie", "cy"), ("new", "cookie"):
        empty.merge_users(old, new)
    assert empty.rating_count("cookie") == 1 and "new JAM" in ratings(empty)
    with pytest.raises(InputError, match="has been merged into new"):
        empty.merge_users("cookie", "ann")


@pytest.mark.parametrize("extra", [[], [("old", "w", 1, None), ("old", "v", 1, None)]])
def test_of_two_ratings_the_later_wins_in_a_merge_as_in_an_import(empty, client, extra):
    rows = [("new", "x", 1, 10), ("new", "y", 1, 20), ("new", "z", 1, None), ("new", "u", 1, None)]
    rows += [("old", "x", 5, 20), ("old", "y", 5, 10), ("old", "z", 5, None), *extra]
    expected = {"new x": 5, "new y": 1, "new z": 1, "new u": 1} | {f"new {r[1]}": 1 for r in extra}
    empty.import_ratings(rows)
    empty.merge_users("old", "new")
    assert ratings(empty) == expected
    empty.import_ratings(rows)
    assert ratings(empty) == expected
    assert_pairs_are_true(client)
    assert_totals_are_true(client)


@pytest.mark.parametrize("model", ["ease", "als"])
@pytest.mark.parametrize("has_sold", [False, True])
def test_a_trained_model_lists_the_new_id_at_once(example, path, client, model, has_sold):
    example.use(example.train(model).name)
    if has_sold:
        example.rate("late", "66", 4)
    before = view_scores(client, 7)
    with Recommender(path, in_memory=True) as server:
        server.recommend(7)
        example.hide(6)
        example.merge_items(6, 66)
        listed = {row.item_id: row for row in server.recommend(7)}
    assert listed["66"].score == pytest.approx(before["6"]) == view_scores(client, 7)["66"]
    assert listed["66"].title == "The Last Orchard (2016)" and "6" not in listed
    assert example.similar(6)[0].item_id == "66" == example.rate(7, 6, 4).item_id
    example.import_items(oracle.FILMS)
    assert example.import_ratings(oracle.EXAMPLE).added == 0
    assert example.sql("SELECT * FROM items WHERE item_id = 6").rows == []
    assert_pairs_are_true(client)
    assert_totals_are_true(client)
