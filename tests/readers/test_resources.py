"""Reading leaves the process's locks alone, and takes no more memory or disk than it must."""

import gzip
import os
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress

import pytest

from recsql.errors import RecsqlError
from tests.oracle import ROOT
from tests.readers.reading import ratings, read, refusal

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's locks and limits")

QUERY = "SELECT 1 AS user, 2 AS item FROM r"
LIMIT = 16_000_000
READ = "from recsql.readers import ReadOptions, read_ratings\n"


def python(script, **environment):
    pipes = dict.fromkeys(["stdin", "stdout"], subprocess.PIPE)
    environment = {**os.environ, "PYTHONPATH": str(ROOT), **environment}
    return subprocess.Popen([sys.executable, "-c", script], env=environment, **pipes)


def another_process_can_write():
    script = "import sqlite3; sqlite3.connect('shop.db', 0).execute('BEGIN IMMEDIATE')"
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.returncode == 0 or "locked" in result.stderr
    return result.returncode == 0


@pytest.mark.parametrize("journal", ["delete", "wal"])
@pytest.mark.parametrize(
    ("source", "query"),
    [
        ("shop.db", QUERY),
        ("shop.db", None),
        ("shop.db", "SELECT nonsense"),
        ("sqlite:///shop.db", QUERY),
        ("shop.db/r", None),
        ("shop.db-shm", None),
    ],
)
def test_a_lock_that_the_process_holds_survives(file, journal, source, query):
    with closing(sqlite3.connect("shop.db", isolation_level=None)) as host:
        host.executescript(f"PRAGMA journal_mode = {journal}; CREATE TABLE r AS SELECT 1")
        host.execute("BEGIN IMMEDIATE")
        if query == QUERY:
            assert ratings(source, query=query) == {("1", "2"): 1}
        else:
            assert refusal(source, query=query)
        assert not another_process_can_write()
    assert another_process_can_write()


@pytest.mark.parametrize("before", ["", "CREATE TABLE r (a);"])
def test_so_does_an_exclusive_lock_even_on_an_empty_file(file, before):
    with closing(sqlite3.connect("shop.db", isolation_level=None)) as host:
        host.executescript(before + "BEGIN EXCLUSIVE")
        with suppress(RecsqlError):
            read("shop.db")
        assert not another_process_can_write()


def test_a_text_file_that_another_program_has_locked_is_read(file):
    name = file("1,2,3\n")
    script = "import fcntl; f = open('r.csv', 'r+'); fcntl.lockf(f, fcntl.LOCK_EX); input('held')"
    with python(script) as editor:
        assert editor.stdout.read(4) == b"held"
        assert ratings(name) == {("1", "2"): 3}
        editor.communicate(b"\n")


@pytest.mark.parametrize(
    ("start", "filler", "message"),
    [
        (b"", b"a", "more than 16,000,000 characters"),
        (b"user,item\n1,2\n3,", b"a", "more than 16,000,000 characters"),
        (b'{"user": "', b"a", "more than 16,000,000 characters"),
        (b'{"user": 1, "item": 2}\n{"user": "', b"a", "more than 16,000,000 characters"),
        (b'user,item\n1,2\n3,"', b"a" * 99 + b"\n", "line 3: a quote is never closed"),
    ],
)
def test_an_endless_line_or_field_is_refused_in_little_memory(file, start, filler, message):
    file(gzip.compress(start) + gzip.compress(filler * (10_000_000 // len(filler))) * 40)
    script = f"""{READ}
import pathlib, resource
in_use = int(pathlib.Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + 300_000_000,) * 2)
try:
    read_ratings(["r.csv"], ReadOptions())
except Exception as error:
    print(repr(error))
"""
    with python(script) as reader:
        assert message in reader.communicate()[0].decode()


@pytest.mark.parametrize("quote", ["", '"'])
def test_a_line_may_be_as_long_as_the_limit(file, quote):
    line = f"1,2,{quote}{'a' * (LIMIT - 4 - 2 * len(quote))}{quote}"
    assert ratings(file(f"user,item,note\r\n{line}\r\n")) == {("1", "2"): 1}
    assert "16,000,000" in refusal(file(f"user,item,note\r\n1{line}\r\n"))


def test_a_line_may_not_have_endless_fields(file):
    assert "1,000,000 fields" in refusal(file("user,item\n1,2\n3,4\n" + "1," * 1_000_001))


def test_a_terminated_program_leaves_no_unpacked_file(tmp_path, file):
    file(gzip.compress(b"1,2,3\n"))
    (scratch := tmp_path / "scratch").mkdir()
    script = READ + "read_ratings(['r.csv'], ReadOptions(), progress=lambda *_: input('reading'))"
    with python(script, TMPDIR=str(scratch)) as reader:
        assert reader.stdout.read(7) == b"reading"
        reader.terminate()
        reader.wait()
    assert list(scratch.iterdir()) == []
