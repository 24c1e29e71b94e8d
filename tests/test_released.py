"""A database that a released version wrote must open, whole, in every later one.

`tests/released/` holds one for each format, beside the answers that the version that wrote it gave.
Neither is ever edited.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from recsql import Recommender
from recsql.store.file import migrate
from tests.checks import assert_totals_are_true

RELEASED = Path(__file__).parent / "released"


def answers(recommender, names):
    models = [model for model in recommender.models() if model.name in names]
    found = {
        "ratings": [*recommender.export()],
        "events": [*recommender.export_events()],
        "similarity": recommender.sql("SELECT * FROM similarity ORDER BY 1, 2").rows,
        "tags": recommender.sql("SELECT item_id, tag FROM item_tags ORDER BY 1, 2").rows,
        "served": recommender.sql("SELECT * FROM recommendations ORDER BY 1, 2").rows,
        "experiment": recommender.experiment_report().arms,
        "models": [(model.name, model.default, model.seed) for model in models],
        "jobs": [(model.name, model.jobs) for model in models],
    }
    for name, *_ in found["models"]:
        found[f"lists by {name}"] = [*recommender.recommend_all(model=name)]
        found[f"prediction by {name}"] = [recommender.predict(7, 6, model=name)]
    return found


@pytest.mark.parametrize("file", sorted(RELEASED.glob("*.db")), ids=lambda file: file.stem)
def test_it_opens_with_the_same_results_and_stays_live(file, path):
    expected = json.loads(file.with_suffix(".json").read_text("utf-8"))
    with Recommender(shutil.copy(file, path)) as recommender:
        found = answers(recommender, [name for name, *_ in expected["models"]])
        for key, rows in expected.items():
            # Later versions may add fields at the end.
            cut = [[*row[: len(rows[0])]] for row in found[key]]
            assert cut == [pytest.approx(row) for row in rows], key
        recommender.rate(7, 1, 2)
        assert recommender.check() == []
        recommender.stop_experiment()
        for model in recommender.models()[3:]:
            assert recommender.train(model.name).changes_since == 0


def test_the_current_format_has_its_file():
    assert (RELEASED / f"{migrate.head()}.db").exists()


def test_an_upgrade_keeps_what_the_user_named_wrote_and_added(path):
    shutil.copy(RELEASED / "0001.db", path)
    with closing(sqlite3.connect(path)) as old:
        old.executescript(
            "UPDATE models SET name = 'affinity' WHERE name = 'ordrec';"
            "UPDATE experiments SET model_a = 'affinity';"
            "UPDATE assignments SET model = 'affinity' WHERE model = 'ordrec';"
            "UPDATE state SET default_key = 1;"
            "INSERT INTO ratings VALUES ('new', 1, 3, 1700000000500);"
            "INSERT INTO ratings VALUES ('new', 2, 3, '2001-09-09 01:46:40');"
            "INSERT INTO items VALUES ('unrated', 'Only a title');"
            "CREATE VIEW mine AS SELECT count(*) FROM similarity"
        )
    with Recommender(path) as recommender:
        assert recommender.experiment_report().arms[0][:2] == ("my-affinity", 1)
        assert recommender.status().automatic and recommender.check() == []
        assert [row.rated_at for row in recommender.export()][-2:] == [1700000000.5, 1e9]
        assert recommender.similar("only a title")[0].item_id == "unrated"
        assert recommender.sql("SELECT * FROM mine").rows == [(30,)]
    with closing(sqlite3.connect(path)) as client:
        assert_totals_are_true(client)


def test_an_upgrade_keeps_the_order_and_the_labels_of_a_blends_members(path):
    with Recommender(shutil.copy(RELEASED / "0003.db", path)) as recommender:
        members = recommender.sql(
            "SELECT blend.name, member.member_index, member.member_label FROM models AS member"
            " JOIN models AS blend ON blend.model_key = member.served_key"
            " WHERE member.member_index IS NOT NULL ORDER BY 1, 2"
        )
        assert members.rows == [
            ("buy-again", 0, "own items"),
            ("buy-again", 1, "similar items"),
            ("tuned", 0, "ease"),
            ("tuned", 1, "popular"),
        ]


def test_an_upgrade_knows_which_models_are_stale_and_which_way_their_weights_read(path):
    with Recommender(shutil.copy(RELEASED / "0002.db", path)) as recommender:
        assert [m.stale for m in recommender.models()] == [False] * 3 + [True] * 5
        before = [recommender.similar(3, model=name) for name in ("together", "next-item")]
        recommender.stop_experiment()
        leading = recommender.sql("SELECT name FROM models WHERE leads ORDER BY 1").rows
        assert leading == [("next-item",), ("together",)] and all(before)
        assert {outcome for _, outcome, _ in recommender.refresh()} == {"trained"}
        assert not any(model.stale for model in recommender.models())
