"""An export that spells its ids another way the next night still holds the same events."""

import pandas as pd
import pytest

from recsql import Recommender
from tests.readers.reading import events, ratings, read, refusal

HEADER = "order_id,user,item,quantity\n"


@pytest.mark.parametrize("sync", [None, "shop"])
@pytest.mark.parametrize(
    "second_night",
    [
        "536365.0,100000.0,tea,1\n536366.0,8.0,jam,2\nC536379,8.0,jam,-1\n",
        "536365,100000,tea,1\n536366.0,8.0,jam,2\nC536379,8,jam,-1\n",
        "5.36365E+05,1e+05,tea,1\n536366,8,jam,2\nC536379,8,jam,-1\n",
    ],
)
def test_respelled_ids_add_no_events(file, second_night, sync):
    first_night = "536365,100000,tea,1\n536366,8,jam,2\nC536379,8,jam,-1\n"
    with Recommender("shop.db") as shop:
        shop.import_ratings(file(HEADER + first_night), sync=sync)
        summary = shop.import_ratings(file(HEADER + second_night + ",,oat,1\n"), sync=sync)
    assert (summary.events, summary.known_events, summary.removed_events) == (1, 3, 0)


def test_an_order_or_event_number_never_depends_on_the_other_rows(file):
    columns = {"event_id": ["12.0", "12.1"], "order_id": ["5.0", "C6"], "user": "ann", "item": "a"}
    frame = pd.DataFrame(columns)
    for source in (frame, file(frame.to_csv(index=False))):
        assert events(source, fields="ids baskets") == [("12", "5"), ("12.1", "C6")]


def test_item_ids_that_are_not_all_whole_numbers_keep_their_decimals(file):
    for other in ("2.1", "Alien"):
        found = ratings(file(f"user,item,rating\nann,2.0,4\nann,{other},3\n"))
        assert found == {("ann", "2.0"): 4, ("ann", other): 3}


@pytest.mark.parametrize("rounded", ["5.36365E+11", '"5,36E+11"', "1.2345678901234568e+16"])
def test_an_id_that_has_lost_digits_is_a_bad_row(file, rounded):
    message = refusal(file(f"{HEADER}501,ann,tea,1\n{rounded},bo,jam,1\n"))
    assert "line 3: the basket id" in message
    assert "may have lost digits" in message


def test_a_long_id_in_a_column_of_floats_is_a_bad_row():
    frame = pd.DataFrame({"user": [2**60 + 1, None], "item": "tea", "event": "view"})
    assert "may have lost digits" in refusal(frame)


def test_large_files_read_exponents_alike(file):
    lines = "501,100000,tea,1\n" * 60_000  # enough for Arrow to split them
    assert read(file(f"{HEADER}{lines}502,1e+05,jam,1\n")).users.texts == ["100000"]


def test_gaps_and_retries_do_not_hide_the_event_id_column(file):
    rows = "1,ann,tea,view\n1,ann,tea,view\nNULL,bo,tea,view\nNULL,bo,jam,view\n"
    found = events(file(f"event_id,user,item,event\n{rows}"), fields="ids")
    assert found == [("1",), ("1",), (None,), (None,)]


def test_an_event_id_that_different_rows_share_is_not_used(file):
    name = file("event_id,user,item,event\n1,ann,tea,view\n1,bo,tea,view\n")
    assert events(name, fields="ids") == [(None,), (None,)]
