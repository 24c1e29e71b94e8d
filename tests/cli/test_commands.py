import csv
import io
import json
import os
import subprocess
import sys

import pytest

from recsql.cli import cli
from recsql.cli.output import places_for
from tests import oracle
from tests.oracle import EXAMPLE, ROOT

INPUTS = ROOT / "tests" / "inputs"
LIST = "Recommendations for user 7:\n6 3.183\n3 2.598\n1 2.473\n\n"
SAME_RATINGS = """contest.txt plain.csv plain.csv.gz no-header.data double-colon.dat aligned.txt
semicolons.csv unicode-text.txt title-rows.csv index-column.csv float-ids.csv shop-export.csv
repeated.csv reviews.jsonl array.json workbook.xlsx"""


def rows_of(result):
    return json.loads(result.stdout)


def test_solve_answers_the_contest_and_leaves_no_file(run, tmp_path):
    assert run("solve", INPUTS / "contest.txt").stdout == LIST * 2
    answer = run("solve", stdin="2 2 3\n1 1 4\n1 2 5\n2 1 3\n2\n9\n").stdout
    assert answer == "Recommendations for user 2:\n2 3.000\n\nRecommendations for user 9:\n\n"
    assert not [*tmp_path.iterdir()]


@pytest.mark.parametrize("arguments", [*SAME_RATINGS.split(), "wide.csv --wide"])
def test_every_kind_of_file_gives_the_same_list(run, arguments):
    name, *flags = arguments.split()
    assert run("import", INPUTS / name, *flags).stdout.startswith("35 ratings added")
    result = run("recommend", 7)
    assert (result.stdout, result.stderr) == (LIST, "")


def test_import_says_what_it_read_and_what_changed(run):
    assert 'rating from "rating"' in run("import", EXAMPLE).stderr
    result = run("import", "-", stdin="user,item,rating\n7,2,1\n7,4,4\n7,1,3\n7,1,2\n")
    assert result.stdout == "1 rating added, 1 changed, 1 unchanged, 1 repeated (the later kept).\n"


def test_a_bad_row_stops_the_import_and_creates_nothing(run, path):
    error = run("import", INPUTS / "plain.csv", INPUTS / "bad-rating.csv", code=1).stderr
    assert 'bad-rating.csv, line 12: "four"' in error and not path.exists()
    result = run("import", INPUTS / "bad-rating.csv", "--skip-bad-rows")
    assert result.stdout == "34 ratings added, 1 skipped.\n"


def test_dislikes_are_not_taken_for_likes_nor_a_folder_for_a_file(run):
    events = "user,item,event\nann,tea,like\nann,jam,Dislike\n"
    assert run("import", "-", stdin=events).stdout == "2 events added.\n1 rating added.\n"
    dropped = run("import", "-", "--drop", "event", "--db", "other.db", stdin=events)
    assert dropped.stdout == "2 ratings added.\n"
    assert "is a folder" in run("import", INPUTS, code=1).stderr


def test_a_personal_export_finds_its_items_by_title(run):
    run("import", EXAMPLE)
    assert run("import-items", INPUTS / "items.dat").stdout == "6 titles and 8 tags stored.\n"
    run("import", INPUTS / "my-films.csv", "--as-user", "me")
    lines = run("recommend", "me").stdout.splitlines()[1:4]
    assert [line[0] for line in lines] == ["6", "3", "1"]
    assert lines[0].endswith(" L'Été à Zürich (2016)")


@pytest.mark.parametrize("form", ["csv", "tsv", "json", "jsonl"])
def test_an_export_imports_back_the_same(run, empty, tmp_path, form):
    empty.import_ratings(INPUTS / "ids.csv")
    odd = [" padded ", "a\rb", 'say "x",\ty\n', "\x1b[2J", "-5", "'tis", "\u202e"]
    empty.import_ratings([(id_, id_, -0.1, 1700000000.5) for id_ in odd])
    (tmp_path / f"out.{form}").write_bytes(run("export", "--format", form).stdout_bytes)
    run("import", f"out.{form}", "--db", "copy.db")
    copied = rows_of(run("export", "--db", "copy.db", "--format", "json"))
    assert copied == [rating._asdict() for rating in empty.export()]
    assert len(copied) == 28 + len(odd)


def test_users_text_stays_text(run, example, client):
    client.execute("UPDATE items SET title = '=1+1|<b>' || char(27, 155, 10) WHERE item_id = 6")
    assert "6 3.183 =1+1|<b>\\x1b\\x9b\\n\n" in run("recommend", 7).stdout
    assert r"=1+1\|\<b\>" in run("recommend", 7, "--format", "markdown").stdout
    table = csv.DictReader(io.StringIO(run("recommend", 7, "--format", "csv").stdout))
    assert next(table)["title"].startswith("'=1+1")
    result = run("recommend", 7, "--format", "json")
    assert "\x9b" not in result.stdout and rows_of(result)[0]["title"] == "=1+1|<b>\x1b\x9b\n"
    assert "\x1b" not in run("recommend", "\x1b[2J'; DROP TABLE ratings", code=1).stderr


def test_json_has_the_documented_keys_text_ids_and_unrounded_scores(run, example):
    first, second = rows_of(run("recommend", 7, 3, "-n", 1, "--format", "json"))
    assert first == {
        "user_id": "7",
        "rank": 1,
        "item_id": "6",
        "score": pytest.approx(oracle.top([r[:3] for r in example.export()], "7")[0][1], abs=1e-14),
        "title": "The Last Orchard (2016)",
        "model": "distance",
    }
    assert second["user_id"] == "3"
    assert rows_of(run("recommend", 1, "--format", "json")) == []


def test_the_database_is_named_before_or_after_the_command_or_in_the_environment(run, monkeypatch):
    run("--db", "a.db", "import", EXAMPLE)
    assert run("recommend", 7, "--db", "a.db").stdout == LIST
    monkeypatch.setenv("RECSQL_DB", "a.db")
    assert run("recommend", 7).stdout == LIST
    assert "no database at b.db" in run("--db", "b.db", "recommend", 7, code=1).stderr


@pytest.mark.parametrize(
    "command",
    ["status", "export", "check", "rebuild", "train bias", "forget 1", "experiment report"],
)
def test_other_commands_create_no_database(run, path, command):
    result = run(*command.split(), code=1)
    assert "recsql import" in result.stderr and not result.stdout and not path.exists()


@pytest.mark.parametrize(
    "command",
    [
        "recommend",
        "recommend 7 --all",
        "recommend 7 -n 0",
        "recommend --rating 2",
        "predict 7",
        "train bias --set damping",
        "evaluate --liked much",
    ],
)
def test_wrong_usage_exits_with_two(run, example, command):
    assert "Usage:" in run(*command.split(), code=2).stderr


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM ratings",
        "DROP VIEW similarity",
        "PRAGMA query_only = OFF",
        "ATTACH 'other.db' AS other",
        "VACUUM INTO 'other.db'",
        "SELECT 1; DELETE FROM ratings",
        "SELEC",
    ],
)
def test_sql_only_reads(run, example, tmp_path, statement):
    run("sql", statement, code=1)
    query = "SELECT count(*) AS n, ':x' AS s, 1e999 AS s FROM ratings"
    assert rows_of(run("sql", query, "--format", "json")) == [{"n": 35, "s": ":x", "s:2": None}]
    assert not (tmp_path / "other.db").exists()


def test_rate_takes_negative_ratings_and_predict_takes_a_file(run, example):
    assert run("rate", "new", "Paper Boats", "-3").stdout == "User new rated item 2: -3.\n"
    result = run("predict", "--pairs", "-", "--format", "json", stdin="user,item\nnew,1\nnew,2\n")
    assert [row["score"] for row in rows_of(result)] == [pytest.approx(-3), None]


def test_predict_counts_unknown_ids_and_goes_on(run, example):
    result = run("predict", "--pairs", "-", "--format", "json", stdin="user,item\n9,1\n7,6\n7,9\n")
    assert [row["score"] for row in rows_of(result)] == [None, pytest.approx(3.183, abs=1e-3), None]
    assert "No score for 2 of 3" in result.stderr


@pytest.mark.parametrize(
    ("scores", "places"),
    [
        ([], 3),
        ([4.5, 0.0001], 3),
        ([0.5, 0.25], 3),
        ([0.012], 4),
        ([0.00123, 0.001231], 6),
        ([1e-30], 9),
    ],
)
def test_small_scores_get_more_places(scores, places):
    assert places_for(scores) == places


def test_text_tells_small_scores_apart(run, empty):
    empty.import_ratings(oracle.random_ratings(100, 300, 10))
    shown = [line.split()[1] for line in run("recommend", 1).stdout.splitlines()[1:-1]]
    scores = [row.score for row in empty.recommend(1)]
    assert max(scores) < 0.01 and len(set(shown)) == len({round(score, 9) for score in scores})
    assert [*map(float, shown)] == pytest.approx(scores, rel=0.01)


def test_check_fails_on_damage(run, example, client):
    assert run("check").stdout.startswith("OK")
    client.execute("DELETE FROM pairs")
    assert "recsql rebuild" in run("check", code=1).stderr


def test_a_filled_list_is_marked(run, empty):
    empty.import_ratings(oracle.random_ratings(10, 200, 20))
    result = run("recommend", "nobody", "--fallback", "popular", "-n", 1)
    assert result.stdout.endswith(" (popular)\n\n") and not result.stderr


def test_evaluate_prints_a_short_table_or_every_key(run, example):
    lines = run("evaluate", "item-mean", "--folds", 2).stdout.splitlines()
    assert [line.split()[0] for line in lines] == ["model", "item-mean", "popular", "bias"]
    assert "±" in lines[1]
    rows = rows_of(run("evaluate", "item-mean", "--holdout", 0.3, "--format", "json"))
    assert {"rmse", "ndcg", "auc", "fallout", "novelty", "cold_users"} <= rows[0].keys()


def test_an_experiment_from_start_to_stop(run, example):
    run("train", "bias")
    started = run("experiment", "start", "distance", "bias", "--users", 2000).stdout
    assert "4.07 points if 10% convert" in started
    example.log_exposure(7)
    example.log_event(7, 6)
    assert "1 of 2,000 planned users" in run("experiment", "report").stdout
    arms = rows_of(run("experiment", "stop", "--format", "json"))
    assert sorted((arm["converted"], arm["winner"]) for arm in arms) == [(0, False), (1, False)]


def test_every_command_has_an_example_in_its_help(run):
    groups = [[name] for name in cli.commands]
    for command in groups + [["experiment", name] for name in cli.commands["experiment"].commands]:
        assert f"recsql {' '.join(command)}" in run(*command, "--help").stdout.split("Example:")[1]


def test_redirected_output_is_utf8_whatever_the_locale(example, path):
    example.rate("é", "東京", 3)
    command = [sys.executable, "-m", "recsql", "export", "--db", path]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert "é,東京".encode() in subprocess.check_output(command, env=environment, cwd=ROOT)


def test_a_list_loads_no_heavy_library(example, path):
    command = [sys.executable, "-X", "importtime", "-m", "recsql", "recommend", "7", "--db", path]
    result = subprocess.run(command, capture_output=True, text=True, cwd=ROOT, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "sqlalchemy" in loaded and not loaded & {"numpy", "alembic", "duckdb", "rich"}


def test_a_model_is_used_and_asked_for_one_job(run, example):
    run("train", "ease")
    assert run("use", "ease", "--for", "again").stdout == "The model for again is ease.\n"
    assert "Again    ease\n" in run("status").stdout
    listed = run("recommend", 7, "--for", "again", "--format", "csv").stdout.splitlines()[1:]
    assert sorted(line.split(",")[2] for line in listed) == ["2", "4", "5"]
    assert "by how often" in run("use", "auto", "--for", "again").stdout
