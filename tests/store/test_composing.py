"""Which SQL runs: the parts that a query holds, the variants, and the printed query."""

import re
import shutil
import subprocess

import pytest

from recsql.resources import SQL
from recsql.store import BUILT_IN, PAIR_MODELS
from recsql.store.base import parts, schema
from recsql.store.base.variants import VARIANTS
from recsql.store.models.shapes import MEMBER_SHAPES
from tests.checks import needs, on_every_table

BLEND = "blend:models=affinity+distance+item-knn+user-knn+mf,weights=1+1+1+1+1"


def expressions(query):
    return re.findall(r"(?m)^(\w+) AS (?:NOT )?MATERIALIZED", query)


def test_a_query_holds_only_the_parts_of_its_model_in_reading_order(example):
    example.train("ease")
    assert expressions(example.recommend_sql(7, model="ease")) == [
        "requests",
        "profiles",
        "graded_ratings",
        "signals",
        "item_weight_terms",
        "item_weight_scores",
        "scores",
    ]


@on_every_table
def test_a_request_reads_none_of_the_stored_views_that_serve_another_model(example, client, limits):
    example.rebuild(**limits)
    example.train(BLEND)

    def answers():
        return [
            (
                example.recommend(7, 9, model=name, fallback="popular"),
                example.recommend(ratings={1: 5}, model=name, fallback="trending"),
                example.predict(7, 6, model=name),
                example.explain(7, 6, model=name),
                example.similar(1, model=name),
            )
            for name in (*PAIR_MODELS, "blend")
        ]

    before = answers()
    for name in parts.files("score"):
        client.execute(f"DROP VIEW {name}")
    assert answers() == before


@pytest.mark.parametrize("spec", [*BUILT_IN, "ease", "als", "next-item", "buy-again", BLEND])
def test_the_printed_query_gives_a_plain_client_the_same_list(empty, client, spec):
    odd = "o'brien -- :n"  # a quote, a comment and a parameter
    empty.import_ratings(
        {"user": user, "item": f"it's :{item}", "time": 1.7e9 + 9e4 * (item + at)}
        for at, user in enumerate([odd, *range(11)])
        for item in range(at % 5, at % 5 + 4 + at % 3)
    )
    empty.log_event(odd, "it's :5", kind="dislike")
    name = spec if spec in BUILT_IN else empty.train(spec).name
    for asked in (
        {"user": odd, "exclude": ["it's :4"]},
        {"user": odd, "cart": ["it's :6"], "n": 2},
        {"ratings": {"it's :3": 2}, "only": ["it's :2", "it's :4"]},
    ):
        rows = empty.recommend(model=name, **asked)
        expected = [(row.item_id, row.score, row.title, row.support) for row in rows]
        assert expected
        assert client.execute(empty.recommend_sql(model=name, **asked)).fetchall() == expected


@needs(shutil.which("sqlite3"), "the sqlite3 shell")
def test_show_sql_runs_unchanged_in_the_shell(example, path, run):
    query = run("recommend", "7", "-n", "2", "--show-sql").stdout
    shell = subprocess.run(["sqlite3", path], input=query, capture_output=True, text=True)
    listed = [line.split("|")[0] for line in shell.stdout.splitlines()]
    assert listed and listed == [row.item_id for row in example.recommend(7, 2)]


def test_show_sql_refuses_an_option_that_the_query_would_lack(example, run):
    result = run("recommend", "7", "--max-per-tag", "1", "--show-sql", code=2)
    assert "--max-per-tag runs in Python" in result.stderr


def test_the_table_of_variants_lists_every_file_and_each_replaces_something():
    listed = {(name, part) for name, variant in VARIANTS.items() for part in variant.replaces}
    assert listed == {(file.parent.name, file.stem) for file in SQL.glob("variants/*/*.sql")}
    replaceable = {*parts.files("score"), *parts.files("views"), *schema.metadata.tables}
    assert {part for _, part in listed} <= replaceable


def test_two_variants_cannot_replace_the_same_part():
    with pytest.raises(ValueError, match="paired_sources"):
        parts.compose("source_keys", "unstored", "one_item_whole_table")


def test_the_stored_views_serve_every_shape():
    def read_by(view):
        return set(re.findall(r"FROM (\w+)", parts.files("score")[view]))

    assert read_by("shape_scores") == {shape.scores for shape in MEMBER_SHAPES}
    assert read_by("neighbors") == {part for shape in MEMBER_SHAPES for part in shape.neighbors}
