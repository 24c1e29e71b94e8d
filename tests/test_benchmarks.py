import re
import time
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

from benchmarks import accuracy, markdown, search
from benchmarks.__main__ import main
from benchmarks.generate import SHAPES, write
from benchmarks.runner import Bench, Limits, Sample, Task
from recsql import readers
from recsql.readers import ReadOptions


def generated(shape, folder):
    write(SHAPES[shape], folder / "ratings.csv")
    return readers.read([folder / "ratings.csv"], ReadOptions())


@pytest.mark.parametrize("uuids", [False, True])
def test_one_seed_gives_one_file(tmp_path, uuids):
    shape = replace(SHAPES["small"], users=100, ratings=5_000, uuids=uuids)

    def content(seed):
        write(shape, tmp_path / "ratings.csv", seed)
        return (tmp_path / "ratings.csv").read_bytes()

    assert content(1) == content(1) != content(2)


def test_the_1m_shape_is_near_movielens_1m(tmp_path):
    read = generated("1m", tmp_path)
    rated = np.zeros((len(read.user_ids), len(read.item_ids)), np.float32)
    rated[read.users, read.items] = 1
    co_rated_pairs = np.count_nonzero(np.triu(rated.T @ rated, 1))
    joined_rows = (np.bincount(read.users) ** 2).sum()
    found = (*rated.shape, len(read.values), joined_rows, co_rated_pairs)
    assert found == pytest.approx((6_040, 3_706, 1e6, 390e6, 5.65e6), rel=0.15)
    assert set(np.unique(read.values)) == {1, 2, 3, 4, 5}
    assert read.repeated == 0


def test_the_sparse_shape_is_wide_and_long_tailed(tmp_path):
    read = generated("sparse", tmp_path)
    found = (len(read.user_ids), len(read.item_ids), len(read.values))
    assert found == pytest.approx((200_000, 200_000, 1e6), rel=0.15)
    assert {len(id_) for id_ in read.user_ids + read.item_ids} == {36}
    for counts in (np.bincount(read.users), np.bincount(read.items)):
        assert counts.max() > 20 * np.median(counts)


def outcome(folder, code, seconds=30):
    (folder / "facts.json").write_text("{}")
    task = Task((("benchmarks.probe", code),))
    return Bench(folder, Limits(seconds, gigabytes=1)).compare([task], repeats=1)[0]


@pytest.mark.parametrize(
    ("code", "shown"),
    [
        ("bytearray(2 * 10**9)", "out of memory"),
        ("import recsql; raise recsql.RecsqlError('No.')", "refused"),
        ("import no_such_peer", "not installed"),
        ("1 / 0", "failed"),
    ],
)
def test_a_run_without_a_result_says_why(tmp_path, code, shown):
    assert markdown.cell(outcome(tmp_path, code)) == shown


def test_a_slow_run_is_stopped(tmp_path):
    start = time.perf_counter()
    assert markdown.cell(outcome(tmp_path, "import time; time.sleep(60)", 0.3)) == "over 0.3 s"
    assert time.perf_counter() - start < 30


def test_the_ratio_is_to_the_fastest_peer():
    tasks = [Task((), who) for who in ("recsql", "slow", "fast")]
    results = [Sample(2, 50_000_000), Sample(9, None), Sample(5, None)]
    cells = ["2.00 s, 50 MB", "slow: 9.00 s<br>fast: 5.00 s", "2.50x"]
    assert markdown.side_by_side(tasks, results) == cells


def test_a_peer_gets_only_the_settings_that_mean_the_same_to_it():
    spec = "bpr:factors=8,learning_rate=0.1,epochs=3"
    expected = [("recsql", spec), ("implicit", "BPR:factors=8,epochs=3")]
    assert [*accuracy.contenders([spec], tune=False)] == expected


def test_accuracy_is_measured_on_every_fifth_row(tmp_path):
    # The training part is all 3s, and both test ratings are 1 away from that.
    ratings = [3, 3, 3, 3, 4, 3, 3, 3, 3, 2]
    rows = (f"u{9 - row // 3},i{row % 4},{rating}\n" for row, rating in enumerate(ratings))
    (tmp_path / "ten.csv").write_text("user,item,rating\n" + "".join(rows))
    arguments = ["accuracy", str(tmp_path / "ten.csv"), "--only", "global-mean"]
    assert "| `global-mean` | 1.0000 |" in CliRunner().invoke(main, arguments).output


def test_a_peers_search_stops_with_its_budget_and_keeps_the_least_loss():
    tried = []

    def trial(spec):
        tried.append(spec)
        return abs(len(tried) - 3), 10

    assert search.best({"A": {"k": (1, 2, 3)}, "B": {"k": (1, 2)}}, trial, seconds=35) == tried[2]
    assert tried[:2] == ["A", "B"] and [spec[:4] for spec in tried[2:]] == ["A:k=", "B:k="]


def test_a_peers_slow_algorithm_is_tried_once_and_costs_the_others_nothing():
    tried = []

    def trial(spec):
        tried.append(spec[0])
        return 0, 100 if spec[0] == "A" else 10

    search.best({"A": {"k": (1, 2, 3)}, "B": {"k": (1, 2, 3)}}, trial, seconds=25)
    assert tried == ["A", "B", "B", "B"]


def test_lists_are_judged_on_what_came_after_the_cut(tmp_path):
    # Before it, b is the most popular item that user 2 lacks, and they then take it.
    rows = "user,item,time\n1,a,2024-01-01\n1,b,2024-01-01\n2,a,2024-01-02\n2,b,2024-03-01\n"
    (tmp_path / "log.csv").write_text(rows)
    arguments = ["future", str(tmp_path / "log.csv"), "popular", "--cut", "2024-02-01"]
    assert "| `popular` | 1.0000 |" in CliRunner().invoke(main, arguments).output


def test_the_load_test_goes_through_its_phases_and_stops(example, path):
    example.close()
    arguments = ["load", str(path), "--seconds", "3", "--rate", "100"]
    printed = CliRunner().invoke(main, arguments, catch_exceptions=False).output
    assert re.search(r"\| All \| [23]\d\d \| 0 \|", printed), printed
    assert "during `refresh`" in printed and "`kill -9` lost 0." in printed
    assert example.status().ratings == 35


def test_a_job_is_judged_beside_its_peer(tmp_path):
    clicks = (
        f"{user},{(user + step) % 5},{1_600_000_000 + 9_000 * user + step}\n"
        for user in range(100)
        for step in (0, 1)
    )
    (tmp_path / "clicks.csv").write_text("user,item,time\n" + "".join(clicks))
    arguments = ["job", "next", str(tmp_path / "clicks.csv"), "session", "-k", "1"]
    printed = CliRunner().invoke(main, arguments, catch_exceptions=False).output
    assert "| `session` | 1.000 | 1.000 | 1.000 |" in printed
    assert "| Session kNN" in printed and "20 steps of 20 visits" in printed
