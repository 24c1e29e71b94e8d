"""A database that a released version wrote must open, whole, in every later one.

`tests/released/` holds one for each format, beside the answers that the version that wrote it gave.
Neither is ever edited.
"""

import json
import shutil
from pathlib import Path

import pytest

from recsql import Recommender
from recsql.store import migrate

RELEASED = Path(__file__).parent / "released"


def answers(recommender, names):
    models = [model for model in recommender.models() if model.name in names]
    found = {
        "ratings": [*recommender.export()],
        "similarity": recommender.sql("SELECT * FROM similarity ORDER BY 1, 2").rows,
        "tags": recommender.sql("SELECT item_id, tag FROM item_tags ORDER BY 1, 2").rows,
        "served": recommender.sql("SELECT * FROM recommendations ORDER BY 1, 2").rows,
        "experiment": recommender.experiment_report().arms,
        "models": [(model.name, model.default, model.seed) for model in models],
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
            assert [[*row] for row in found[key]] == [pytest.approx(row) for row in rows], key
        recommender.rate(7, 1, 2)
        assert recommender.check() == []
        recommender.stop_experiment()
        for model in recommender.models()[2:]:
            assert recommender.train(model.name).changes_since == 0


def test_the_current_format_has_its_file():
    assert (RELEASED / f"{migrate.head()}.db").exists()
