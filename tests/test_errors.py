import ast
import re

import pytest

from recsql import InputError, NotFoundError, Recommender
from tests.oracle import ROOT

LIBRARY = [file for file in (ROOT / "recsql").rglob("*.py") if file.parent.name != "cli"]


def messages(file):
    """The text in a module, less its docstrings."""
    nodes = [*ast.walk(ast.parse(file.read_text("utf-8")))]
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    constants = (
        node for node in nodes if isinstance(node, ast.Constant) and node not in docstrings
    )
    return [node.value for node in constants if isinstance(node.value, str) and " " in node.value]


def test_the_library_spells_out_no_flag_and_raises_no_untyped_error():
    for file in LIBRARY:
        assert not [
            text for text in messages(file) if re.search(r"(?<![\w-])--[a-z]|`recsql ", text)
        ], file
        assert "RecsqlError(" not in file.read_text("utf-8").replace("class RecsqlError(", ""), file


@pytest.mark.parametrize(
    ("ask", "command", "kind", "in_python", "in_shell"),
    [
        (
            lambda r: r.recommend(9),
            "recommend 9",
            NotFoundError,
            "fallback='popular'",
            "--fallback popular",
        ),
        (lambda r: r.use("als"), "use als", NotFoundError, "train('als')", "`recsql train als`"),
        (
            lambda r: r.rebuild(master="x"),
            "rebuild --master x",
            InputError,
            "engine='spark'",
            "--engine spark",
        ),
        (lambda r: r.evaluate(k=0), "evaluate -k 0", InputError, "k=", "-k"),
        (
            lambda r: Recommender("no.db").status(),
            "status --db no.db",
            NotFoundError,
            "path=",
            "--db",
        ),
    ],
)
def test_a_remedy_suits_the_interface(example, run, ask, command, kind, in_python, in_shell):
    assert in_shell in run(*command.split(), code=1).stderr
    with pytest.raises(kind, match=re.escape(in_python)):
        ask(example)
