import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from recsql import BusyError, Recommender, RecsqlError
from recsql.store.base import definitions
from recsql.store.file.opening import PAGE_BYTES
from tests import oracle
from tests.checks import assert_pairs_are_true, stored_ratings, view_scores

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n)"
# Imports a file and, once some pairs are written, says so and waits for a line on stdin.
PAUSING_IMPORT = """
import sys
from recsql import Recommender

def pause(label, done, total, waiting=[True]):
    if label == "Pairing items" and done > total / 2 and waiting:
        print("halfway", flush=waiting.pop())
        input()

with Recommender(sys.argv[1], progress=pause) as recommender:
    recommender.import_ratings(sys.argv[2])
"""


@pytest.fixture
def large(tmp_path):
    file = tmp_path / "large.csv"
    rows = oracle.random_ratings(300, 900, 60)
    file.write_text("user,item,rating\n" + "".join(f"u{u},i{i},{r}\n" for u, i, r in rows))
    return file


@pytest.fixture
def start_import(path, large):
    started = []

    def start():
        command = [sys.executable, "-c", PAUSING_IMPORT, path, large]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        started.append(subprocess.Popen(command, text=True, cwd=oracle.ROOT, **pipes))
        assert started[-1].stdout.readline() == "halfway\n"
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


def test_a_killed_import_leaves_the_database_as_it_was(example, path, start_import):
    before = example.recommend(7)
    example.close()
    process = start_import()
    assert path.with_name("recsql.db-wal").stat().st_size > 1e6
    process.kill()
    process.wait()
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as reader:
        assert len(stored_ratings(reader)) == 35
        assert definitions.MARK in str(reader.execute("SELECT * FROM sqlite_master").fetchall())
    assert (example.recommend(7), example.check()) == (before, [])


def test_a_killed_first_import_leaves_nothing_and_can_be_run_again(empty, large, start_import):
    process = start_import()
    process.kill()
    process.wait()
    assert empty.status().ratings == 0
    assert empty.import_ratings(large).added == 18_000


def test_a_killed_import_of_a_log_leaves_no_event_or_total(empty, client, large, start_import):
    large.write_text(large.read_text().replace("rating", "quantity", 1))
    empty.import_ratings([{"user": "ann", "item": "tea", "quantity": 2}])
    process = start_import()
    process.kill()
    process.wait()
    assert (len([*empty.export_events()]), len(stored_ratings(client)), empty.check()) == (1, 1, [])
    empty.import_ratings(large)
    assert len([*empty.export_events()]) == 18_001


def test_during_an_import_readers_read_and_a_writer_waits_and_counts(example, client, start_import):
    before = view_scores(client, 7)
    process = start_import()
    assert view_scores(client, 7) == before
    assert example.status().ratings == 35
    with ThreadPoolExecutor() as pool:
        writing = pool.submit(example.rate, "u1", "1", 5)
        time.sleep(0.3)
        assert not writing.done()
        process.communicate("\n")
        writing.result()
    assert (process.returncode, example.status().ratings, example.check()) == (0, 18_036, [])


def run_with_files_up_to(size, *arguments):
    resource = pytest.importorskip("resource")
    return subprocess.run(
        [sys.executable, "-m", "recsql", *arguments],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
        capture_output=True,
        text=True,
        cwd=oracle.ROOT,
    )


def test_a_full_disk_leaves_all_or_nothing(example, path, large):
    example.close()
    result = run_with_files_up_to(3_000_000, "import", large, "--db", path)
    assert result.returncode == 1 and result.stderr.count("\n") == 1
    assert "disk is full" in result.stderr
    assert (example.status().ratings, example.check()) == (35, [])


def test_ctrl_c_ends_a_long_statement(example):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        example.sql(f"{ENDLESS} SELECT count(*) FROM n")
    assert example.rate(7, 1, 3).rating == 3


def test_what_a_programs_own_signal_handler_raises_comes_out_as_it_is(example):
    def handler(*_):
        raise TimeoutError("the host's own")

    usual = signal.signal(signal.SIGUSR1, handler)
    try:
        for _ in range(2):
            threading.Timer(0.1, signal.raise_signal, [signal.SIGUSR1]).start()
            with pytest.raises(TimeoutError, match="the host's own"):
                example.sql(f"{ENDLESS} SELECT count(*) FROM n")
    finally:
        signal.signal(signal.SIGUSR1, usual)


@pytest.mark.parametrize("form", ["text", "csv", "json"])
def test_sql_prints_rows_as_they_come(example, path, form):
    command = [
        sys.executable,
        "-m",
        "recsql",
        "sql",
        f"{ENDLESS} SELECT i FROM n",
        "--format",
        form,
    ]
    with subprocess.Popen(
        [*command, "--db", path], stdout=subprocess.PIPE, cwd=oracle.ROOT
    ) as process:
        try:
            assert len(process.stdout.read(100_000)) == 100_000
        finally:
            process.kill()


def test_a_log_that_cannot_be_merged_for_lack_of_room_is_an_error(empty, path, large):
    empty.import_ratings(large)
    empty.close()
    result = run_with_files_up_to(path.stat().st_size, "train", "bias", "--db", path)
    assert result.returncode == 1 and "recsql.db-wal, so keep the two together" in result.stderr
    with Recommender(path) as later:
        assert (later.check(), later.models()[3].name) == ([], "bias")
    assert not path.with_name("recsql.db-wal").exists()


def test_closing_waits_for_another_programs_checkpoint(example, path):
    reader, other = (sqlite3.connect(path, check_same_thread=False) for _ in range(2))
    reader.executescript("BEGIN; SELECT * FROM ratings")
    example.rate(7, 3, 5)
    with closing(other), ThreadPoolExecutor(1) as pool:
        pool.submit(other.executescript, "PRAGMA wal_checkpoint(FULL)")  # held up by the reader
        time.sleep(0.2)
        threading.Timer(0.2, reader.close).start()
        example.close()
        assert path.with_name("recsql.db-wal").stat().st_size == 0


@pytest.mark.parametrize("table", ["items", "model_items", "keyed_ratings_by_item", "pairs"])
def test_check_finds_a_zeroed_page(run, example, path, table):
    example.train("bias")
    ((page,),) = example.sql("SELECT rootpage FROM sqlite_master WHERE name = ?", table).rows
    example.close()
    with path.open("r+b") as file:
        file.seek((page - 1) * PAGE_BYTES)
        file.write(bytes(PAGE_BYTES))
    assert "damaged" in run("check", code=1).stderr


def test_a_finished_model_waits_for_a_busy_file(example, path):
    other = sqlite3.connect(path, isolation_level=None, check_same_thread=False)

    def lock_when_saving(label, done, total):
        if label.startswith("Saving"):
            other.execute("BEGIN IMMEDIATE")
            threading.Timer(0.5, other.close).start()

    with Recommender(path, timeout=0.01, progress=lock_when_saving) as impatient:
        assert impatient.train("bias").trained_on == 35


def test_a_locked_file_says_so_and_can_still_be_read(example, path, client):
    client.execute("BEGIN IMMEDIATE")
    with Recommender(path, timeout=0.05) as impatient:
        with pytest.raises(BusyError, match="is locked.*Try again"):
            impatient.rate(7, 1, 3)
        assert len(impatient.recommend(7)) == 3
        client.execute("COMMIT")


def test_after_closing_the_one_file_is_whole_though_others_have_it_open(example, path, client):
    client.execute("SELECT * FROM ratings").fetchall()
    example.rate(7, 1, 3)
    example.close()
    with Recommender(shutil.copy(path, path.with_name("copy.db"))) as copy:
        assert copy.status().ratings == 36


def test_a_backup_opens_and_gets_its_log_back(example, path, client):
    backup = path.with_name("backup.db")
    client.execute("VACUUM INTO ?", (str(backup),))
    with Recommender(backup) as restored:
        assert restored.recommend(7) == example.recommend(7)
        assert restored.sql("SELECT * FROM pragma_journal_mode").rows == [("wal",)]


@pytest.mark.parametrize(
    ("setup", "cause"),
    [
        ("CREATE TABLE ratings (x)", "not recsql's"),
        ("CREATE TABLE recsql_version AS SELECT '9999' AS version_num", "newer recsql"),
        (None, "not a recsql database"),
    ],
)
def test_a_file_that_is_not_ours_is_refused_and_untouched(empty, path, client, setup, cause):
    client.execute(setup) if setup else path.write_text("user,item,rating\n" * 50)
    before = path.read_bytes()
    for use in (empty.status, lambda: empty.rate(1, 1, 1)):
        with pytest.raises(RecsqlError, match=cause):
            use()
    assert path.read_bytes() == before


def test_outdated_views_are_recreated_and_the_users_own_are_kept(example, path, client):
    client.executescript(
        f"DROP VIEW similarity; CREATE VIEW similarity {definitions.MARK} AS SELECT 1;"
        f"CREATE VIEW retired {definitions.MARK} AS SELECT 1; DROP TRIGGER add_to_pairs;"
        "CREATE VIEW mine AS SELECT count(*) FROM similarity"
    )
    with Recommender(path) as reopened:
        reopened.rate(7, 1, 3)
    assert_pairs_are_true(client)
    assert client.execute("SELECT * FROM mine").fetchone() == (30,)
    assert not client.execute("SELECT 1 FROM sqlite_master WHERE name = 'retired'").fetchall()


def test_several_programs_can_create_the_file_at_once(path):
    barrier = threading.Barrier(6)

    def rate(user):
        with Recommender(path) as own:
            barrier.wait()
            own.rate(user, 1, 3)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(rate, range(6)))
    with Recommender(path) as recommender:
        assert recommender.status().users == 6


def test_one_recommender_serves_many_threads(example, client):
    def visit(user):
        for item in (1, 2, 3):
            example.rate(f"t{user}", item, user % 5)
        return {row.item_id for row in example.recommend(f"t{user}")}

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(visit, range(24))) == [{"4", "5", "6"}] * 24
    assert_pairs_are_true(client)
