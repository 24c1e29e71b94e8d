import os
import runpy
import shutil
import subprocess
import sys

import numpy as np
import pytest

from recsql.core.parallel import in_parallel, kernel, spans
from tests.oracle import ROOT

PARTS = """
from collections import namedtuple
from numba import njit

SCALE = 10
Pair = namedtuple("Pair", "first second")

@njit
def shifted(x):
    return x + 1
"""
LOOP = """
from recsql.core.parallel import kernel
from recsql.core.parts import SCALE, Pair, shifted

@kernel
def loop(pair):
    return SCALE * shifted(pair.first)

print(loop(Pair(2, 5)), "loaded" if loop.stats.cache_hits else "compiled")
"""
EVALUATING = """
import sys
from recsql import Recommender

with Recommender(sys.argv[1]) as recommender:
    specs = "item-knn slope-one mf bpr als listrank ordrec bayes-mf plsi next-item".split()
    found = recommender.evaluate(*specs, holdout=0.2)
    print([(each.ndcg, each.rmse) for each in found], "numba.np.arraymath" in sys.modules)
"""


@pytest.mark.parametrize("cache_folder", ["", "elsewhere"])
def test_an_upgrade_of_what_a_kernel_uses_replaces_its_cached_code(tmp_path, cache_folder):
    package = tmp_path / "recsql"
    shutil.copytree(ROOT / "recsql", package, ignore=shutil.ignore_patterns("__pycache__"))
    (package / "core/loop.py").write_text(LOOP)

    def run_with(parts):
        (package / "core/parts.py").write_text(parts)
        os.utime(package / "core/parts.py", (1, 1))  # as in an image that is built reproducibly
        command = [sys.executable, "-B", "-c", "import recsql.core.loop"]
        settings = os.environ | {"NUMBA_CACHE_DIR": cache_folder}
        return subprocess.check_output(command, cwd=tmp_path, env=settings, text=True).strip()

    assert run_with(PARTS) == "30 compiled"
    assert run_with(PARTS) == "30 loaded"
    assert run_with(PARTS.replace("x + 1", "x + 2")) == "40 compiled"
    assert run_with(PARTS.replace("10", "20")) == "60 compiled"
    another_tuple = PARTS + 'Pair = Two = namedtuple("Two", "second first")'
    assert run_with(another_tuple) == "60 compiled"
    # The last run's index names a class that is now gone, so it cannot even be read.
    assert run_with(PARTS) == "30 compiled"
    assert sorted(file.suffix for file in tmp_path.rglob("*.nb?")) == [".nbc", ".nbi"]


DAMAGE = {
    "emptied": lambda data: b"",
    "zeroed inside": lambda data: data[:300] + bytes(600) + data[900:],
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_cache_is_a_miss_and_is_mended(tmp_path, monkeypatch, suffix, damage):
    monkeypatch.setattr("numba.config.CACHE_DIR", "")
    source = tmp_path / "doubling.py"
    source.write_text("def double(x): return 2 * x")

    def run():
        double = kernel(runpy.run_path(str(source), run_name=__name__)["double"])
        return double(21), bool(double.stats.cache_hits)

    assert run() == (42, False)
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(DAMAGE[damage](file.read_bytes()))
    assert [run(), run()] == [(42, False), (42, True)]


def test_cached_code_runs_without_the_compiler(empty, path, capsys, monkeypatch):
    empty.import_ratings([(user, (user + n) % 9, n + 1, n) for user in range(30) for n in range(5)])
    monkeypatch.setattr(sys, "argv", ["", path])
    exec(EVALUATING)  # compiles what is not yet cached
    here = capsys.readouterr().out.rsplit(maxsplit=1)[0]
    command = [sys.executable, "-c", EVALUATING, path]
    assert subprocess.check_output(command, cwd=ROOT, text=True) == f"{here} False\n"


def test_a_kernel_with_nowhere_to_cache_still_runs():
    scope = {}
    exec("def double(x): return 2 * x", scope)  # no file, so no directory to keep code beside
    assert kernel(scope["double"])(21) == 42


def test_spans_cover_every_row_once_in_runs_near_the_budget():
    assert spans(np.array([4, 4, 4, 30, 1, 1]), 10) == [slice(0, 3), slice(3, 4), slice(4, 6)]
    assert spans(np.array([]), 10) == [slice(0, 0)]


def test_results_come_in_the_order_of_the_jobs():
    assert list(in_parallel(lambda job: -job, range(50))) == list(range(0, -50, -1))
