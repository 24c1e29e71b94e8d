import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Event

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from recsql import Recommender
from recsql.web import limits
from tests import oracle
from tests.checks import assert_pairs_are_true, stored_ratings


def fault(response, status):
    assert response.status_code == status, response.text
    return response.json()["detail"]


def test_a_list_is_that_of_the_oracle(http, client):
    rows = http.get("/api/recommend?user=7").json()
    expected = oracle.top(stored_ratings(client), "7")
    assert [(row["item_id"], row["score"]) for row in rows] == [
        (item, pytest.approx(score)) for item, score, _ in expected
    ]


@pytest.mark.parametrize(
    ("target", "command"),
    [
        ("recommend?user=7&n=2&offset=1&why=true", "recommend 7 -n 2 --offset 1 --why"),
        ("recommend?user=7&tag=drama&tag=romance", "recommend 7 --tag drama --tag romance"),
        ("recommend?user=7&exclude=6&only=1,6", "recommend 7 --exclude 6 --only 1,6"),
        ("recommend?with=1&with=2&max_per_tag=1", "recommend --with 1 --with 2 --max-per-tag 1"),
        ("recommend?user=x&fallback=trending", "recommend x --fallback trending"),
        ("similar?item=1&n=3&model=affinity", "similar 1 -n 3 --model affinity"),
        ("predict?user=7&item=6", "predict 7 6"),
        ("explain?user=7&item=6", "explain 7 6"),
        ("audience?item=3", "audience 3"),
        ("status", "status"),
    ],
)
def test_each_route_gives_what_its_command_does(http, run, path, target, command):
    expected = json.loads(run("--db", path, *command.split(), "--format", "json").stdout)
    assert http.get(f"/api/{target}").json() == expected != []


def test_every_list_is_filled_unless_that_is_turned_off(http):
    http.post("/api/items", json=[{"item_id": "new", "title": "New"}])
    popular = http.get("/api/recommend?user=nobody&n=6").json()
    assert http.get("/api/recommend?with=new&n=6").json() == [
        row | {"user_id": None} for row in popular
    ]
    with pytest.warns(match="Passed over"):
        assert len(http.post("/api/recommend", json={"with": ["gone"], "n": 6}).json()) == 6
    assert http.get("/api/recommend?with=new&fallback=none").json() == []
    assert "no ratings" in fault(http.get("/api/recommend?user=nobody&fallback=none"), 404)


def test_a_body_can_hold_a_visitors_ratings_and_long_filters(http):
    asked = {
        "ratings": {"Paper Boats": 5, "4": 1},
        "tag": ["romance"],
        "exclude": [*range(7, 5000)],
    }
    with pytest.warns(match="Passed over"):
        rows = http.post("/api/recommend", json=asked).json()
    assert [(row["user_id"], row["item_id"]) for row in rows] == [(None, "6"), (None, "5")]
    assert http.post("/api/recommend", json={"user": 7, "only": []}).json() == []


def test_an_unknown_user_gets_the_most_rated_items_marked_as_such(http):
    first = http.get("/api/recommend?user=nobody").json()[0]
    assert (first["item_id"], first["score"], first["model"]) == ("2", 7, "popular")


def test_a_request_can_log_its_exposure_and_is_served_by_that_arm(example, http, client):
    example.start_experiment("affinity", "trending", users=100, seed=1)
    assert http.post("/api/recommend", json={"user": 7}).json()[0]["model"] == "distance"
    assert client.execute("SELECT * FROM exposures").fetchall() == []
    served = http.post("/api/recommend", json={"user": 7, "expose": True}).json()[0]["model"]
    assert client.execute("SELECT user_id, model FROM assignments").fetchall() == [("7", served)]
    named = {"user": 3, "expose": True, "model": "distance"}
    assert "own arm" in fault(http.post("/api/recommend", json=named), 422)


def test_writes_are_in_the_file_when_they_are_acknowledged(http, client):
    rating = {"user_id": 8, "item_id": "new", "rating": 4, "rated_at": "2001-09-09 01:46:40"}
    event = {"item_id": 3, "kind": "view", "amount": 2, "basket_id": 9, "acted_at": 1.7e12}
    item = {"item_id": "new", "title": "New", "tags": ["a", "b"], "available": False}
    for table, row in ("ratings", rating), ("events", event), ("items", item):
        assert http.post(f"/api/{table}", json=[row]).json() == {"written": 1}
    expected = {
        "ratings WHERE user_id = '8'": [("8", "new", 4, 1e9)],
        "events": [(None, "3", 1.7e9, "view", 2, "9", None, None)],
        "items WHERE item_id = 'new'": [("new", "New")],
        "item_tags WHERE item_id = 'new'": [("new", "a"), ("new", "b")],
        "hidden_items": [("new",)],
    }
    assert {
        rows: client.execute(f"SELECT * FROM {rows}").fetchall() for rows in expected
    } == expected
    http.post("/api/items", json=[{"item_id": "new", "available": True}])
    assert client.execute("SELECT * FROM hidden_items").fetchall() == []
    assert client.execute("SELECT title FROM items WHERE item_id = 'new'").fetchone() == ("New",)
    assert http.delete("/api/users?user=7").json() == {"ratings": 3}
    assert_pairs_are_true(client)


def test_a_new_file_learns_from_posts_and_can_retry_merge_erase_and_prune(empty, app_of):
    http = app_of(empty)
    rows = [
        {"user_id": "guest", "item_id": "tea", "kind": "purchase", "event_id": 1},
        {"user_id": "bo", "item_id": "old", "kind": "view", "event_id": 2, "acted_at": 1e9},
        {"user_id": "bo", "item_id": "fee", "kind": "view", "event_id": 3},
        {"user_id": "bot", "item_id": "tea", "kind": "view", "event_id": 4},
    ]
    for _ in range(2):
        assert http.post("/api/events", json=rows).json() == {"written": 4}
    for merge in ({"user": ["guest", "ann"]}, {"item": ["tea", "TEA"]}):
        assert http.post("/api/merge", json=merge).json()["ratings"] > 0
    assert "either" in fault(http.post("/api/merge", json={}), 422)
    assert http.delete("/api/items?item=fee").json() == {"ratings": 1}
    assert http.delete("/api/users?user=bot&block=true").json() == {"ratings": 1}
    assert http.delete("/api/events?before=2020-01-01").json() == {"events": 1}
    with pytest.warns(UserWarning, match="blocked"):
        assert http.post("/api/events", json=rows[3:]).json() == {"written": 0}
    assert [row[:3] for row in empty.export()] == [("ann", "TEA", 5)]


@pytest.mark.parametrize(
    ("table", "good", "bad", "cause"),
    [
        ("ratings", {"user_id": 8, "item_id": 1, "rating": 1}, {"rating": "x"}, "row 2, rating"),
        ("ratings", {"user_id": 8, "item_id": 1, "rating": 1}, {"rating": True}, "row 2, rating"),
        ("ratings", {"user_id": 8, "item_id": 1, "rating": 1}, {"user_id": " "}, "Row 2"),
        ("ratings", {"user_id": 8, "item_id": 1, "rating": 1}, {"user_id": 1.2e17}, "user_id"),
        ("events", {"user_id": 8}, {"acted_at": "soon"}, '"soon" cannot be a time'),
        ("events", {"user_id": 8}, {"user_id": None}, "neither a user nor an item"),
        ("events", {"user_id": 8}, {"item_id": "9.0"}, "bound as a float"),  # only SQL refuses it
        ("events", {"user_id": 8}, {"item": 1}, "item: There is no such key"),
        ("items", {"item_id": 8, "title": "x"}, {"title": "\ud800"}, "a unicode string"),
        ("items", {"item_id": 8}, {"item_id": "x" * 1001}, "at most 1000 characters"),
    ],
)
def test_one_bad_row_stops_them_all(http, client, table, good, bad, cause):
    before = [*client.iterdump()]
    body, as_json = json.dumps([good, good | bad]), {"content-type": "application/json"}
    assert cause in fault(http.post(f"/api/{table}", content=body, headers=as_json), 422)
    assert [*client.iterdump()] == before


@pytest.mark.parametrize(
    ("target", "status", "cause"),
    [
        ("recommend", 422, "Give either a user"),
        ("recommend?user=7&n=1001", 422, "n: Input should be less than or equal to 1000"),
        ("recommend?user=7&exlude=6", 422, "exlude: There is no such key"),
        ("recommend?user=7&expose=true", 422, "expose"),
        ("recommend?user=nobody&model=ease", 404, "run `recsql train ease` first"),
        ("recommend?user=7&tag=dram", 404, "Did you mean drama?"),
        ("similar?item=1&model=trending", 422, "Try model=affinity."),
        ("predict?user=nobody&item=1", 404, "User nobody has no ratings"),
        ("nothing", 404, "Not Found"),
    ],
)
def test_bad_input_is_told_its_cause(http, target, status, cause):
    assert cause in fault(http.get(f"/api/{target}"), status)


def test_a_body_that_is_no_json_or_too_large_is_refused(http):
    as_json = {"content-type": "application/json"}
    assert "not JSON" in fault(http.post("/api/events", content="[{", headers=as_json), 422)
    assert "Content-Type" in fault(http.post("/api/events", data={"user_id": 1}), 422)
    assert "at most 1000" in fault(http.post("/api/events", json=[{"user_id": 1}] * 1001), 422)
    chunks = iter([b" " * 600_000] * 2)  # with no stated length
    assert "1,000,000 bytes" in fault(
        http.post("/api/events", content=chunks, headers=as_json), 413
    )


def test_a_locked_file_refuses_writes_and_holds_up_no_read(
    example, path, client, app_of, monkeypatch
):
    monkeypatch.setattr(limits, "WRITE_WAIT", 0.2)
    client.execute("BEGIN IMMEDIATE")
    with (
        Recommender(path, timeout=1) as patient,
        app_of(patient) as http,
        ThreadPoolExecutor(20) as pool,
    ):
        writes = [pool.submit(http.post, "/api/events", json=[{"user_id": 1}]) for _ in range(20)]
        assert http.get("/api/recommend?user=7").status_code == 200
        answers = {(w.result().status_code, w.result().headers["retry-after"]) for w in writes}
        client.execute("ROLLBACK")
        assert answers == {(503, "1")}
        assert http.post("/api/events", json=[{"user_id": 2}]).status_code == 200
    assert client.execute("SELECT user_id FROM events").fetchall() == [("2",)]


def test_a_slow_read_holds_up_no_other(example, http, monkeypatch):
    begun, released = Event(), Event()
    status = example.status()
    monkeypatch.setattr(example, "status", lambda: begun.set() or (released.wait(5) and status))
    with http, ThreadPoolExecutor(1) as pool:
        slow = pool.submit(http.get, "/api/status")
        assert begun.wait(5) and http.get("/api/recommend?user=7").status_code == 200
        assert not slow.done()
        released.set()
        assert slow.result().status_code == 200


def test_a_write_is_moved_out_of_the_log_once_it_is_answered(http, path):
    http.post("/api/events", json=[{"user_id": "new"}])
    with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as without_log:
        assert without_log.execute("SELECT user_id FROM events").fetchall() == [("new",)]


def test_a_write_past_the_time_limit_changes_nothing(http, client, monkeypatch):
    monkeypatch.setattr(limits, "SECONDS", 1e-9)
    rows = [{"user_id": "busy", "item_id": item, "rating": 3} for item in range(1000)]
    assert "was stopped" in fault(http.post("/api/ratings", json=rows), 422)
    assert len(stored_ratings(client)) == 35


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1).filter(str.strip))
def test_any_text_is_an_id(http, id_):
    http.post("/api/ratings", json=[{"user_id": f"{id_}!", "item_id": 1, "rating": 5}])
    first = http.get("/api/recommend", params={"user": f"{id_}!"}).json()[0]
    assert (first["user_id"], first["model"]) == (f"{id_}!", "distance")
    assert http.delete("/api/users", params={"user": f"{id_}!"}).json() == {"ratings": 1}


def test_metrics_count_requests_by_route_and_never_by_what_a_caller_chose(example, http):
    example.use(example.train("bias").name)
    example.rate(7, 1, 3)
    for target in ("/api/recommend?user=7", "/api/recommend?user=3", "/secret"):
        http.get(target)
    text = http.get("/metrics").text
    assert 'recsql_request_seconds_count{route="/api/recommend",status="200"} 2.0' in text
    assert 'recsql_stored{what="ratings"} 36.0' in text
    assert "recsql_changes_since_training 1.0" in text and "secret" not in text


def test_a_list_is_asked_for_a_job(http, example):
    own = {row.item_id for row in example.export() if row.user_id == "7"}
    by_query = http.get("/api/recommend?user=7&for=again&why=true").json()
    assert {(row["item_id"], row["reason"]) for row in by_query} == {(i, "history") for i in own}
    assert (
        http.post("/api/recommend", json={"user": 7, "for": "again", "why": True}).json()
        == by_query
    )
    assert "Give with" in http.get("/api/recommend?user=7&for=cart").json()["detail"]
