"""Runs each page's examples in order, in a folder of its own, as a reader would."""

import gzip
import os
import re
import shlex
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from recsql import Recommender
from recsql.algorithms import ALGORITHMS
from tests.oracle import EXAMPLE, FILMS, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These install, serve, take minutes, or need a cluster.
NOT_RUN = re.compile(
    r"make |pip |datasette |python -m (benchmarks|venv)|recsql serve|.*(spark|postgresql)://"
)


def lay_out(page, folder):
    """The files that the examples name."""
    shutil.copytree(ROOT / "examples", folder / "examples")
    shutil.copy(EXAMPLE, folder / "ratings.csv")
    shutil.copy(FILMS, folder / "movies.csv")
    if page.stem in ("models", "evaluation", "serving"):
        with Recommender() as recommender:
            recommender.import_ratings(EXAMPLE)
    if page.stem == "importing":
        (folder / "my-films.csv").write_text("Title,Your Rating\nPaper Boats,4\n")
        (folder / "jester-1.csv.gz").write_bytes(
            gzip.compress(b"2,-7.82,99,1.5\n3,4.08,0.29,6.3\n")
        )
        with closing(sqlite3.connect("shop.db")) as shop:
            shop.execute("CREATE TABLE reviews AS SELECT 1 customer_id, 2 product_id, 3 stars")


def run_line(line, run):
    """The command's output, or None if it cannot be run here."""
    program, *arguments = shlex.split(line, comments=True)
    if NOT_RUN.match(line):
        return None
    if program == "recsql":
        return run(*arguments).stdout
    if not shutil.which(program):
        return None
    return subprocess.run([program, *arguments], capture_output=True, text=True, check=True).stdout


def node_has_driver():
    probe = ["node", "-e", "require('better-sqlite3')"]
    return shutil.which("node") and not subprocess.run(probe, capture_output=True).returncode


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_work(page, run, serve, tmp_path, monkeypatch):
    lay_out(page, tmp_path)
    names, text = {}, page.read_text("utf-8")
    if page.stem == "serving":
        monkeypatch.setenv("no_proxy", "*")
        text = text.replace("http://localhost:8000", str(serve().base_url))
    for language, code in re.findall(r"(?ms)^```(\w+)\n(.*?)^```", text):
        if language == "sh":
            for line in code.replace("\\\n", "").splitlines():
                run_line(line, run)
        elif language == "console":
            for line, shown in re.findall(r"(?ms)^\$ (.*?)\n(.*?)(?=^\$ |\Z)", code):
                output = run_line(line, run)
                assert output is None or output.strip() == shown.strip()
        elif language == "sql":
            with closing(sqlite3.connect("recsql.db")) as client:
                client.executescript(code)
        elif language == "python":
            exec(code, names)
        elif language == "js" and (os.environ.get("RECSQL_TEST_ALL") or node_has_driver()):
            assert "item_id" in run_line(shlex.join(["node", "-e", code]), run)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, heading in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        target = Path(page.parent, file) if file else page
        assert target.exists()
        if heading:
            titles = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert heading in [title.lower().replace(" ", "-") for title in titles]


def test_every_algorithm_and_method_is_documented():
    models, python = (
        (ROOT / "docs" / f"{name}.md").read_text("utf-8") for name in ("models", "python")
    )
    assert [name for name in ALGORITHMS if f"| `{name}` |" not in models] == []
    methods = [name for name in vars(Recommender) if not name.startswith("_")]
    assert [name for name in methods if f"{name}(" not in python] == []
