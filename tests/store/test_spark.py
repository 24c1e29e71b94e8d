import os
import re
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from importlib.util import find_spec
from itertools import count
from pathlib import Path

import pytest

from recsql.errors import InputError, ResourceError
from recsql.selfjoin import spark
from tests import oracle
from tests.checks import assert_pairs_are_true, needs

needs_spark = needs(find_spec("pyspark") and shutil.which("java"), "the spark extra and Java")


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    """The address of a standalone master with two workers, all on loopback."""
    home = Path(find_spec("pyspark").origin).parent
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    settings = os.environ | {
        "SPARK_HOME": str(home),
        "SPARK_MASTER_OPTS": "-Dspark.master.rest.enabled=false",
    }

    def start(role, ready, *arguments):
        """Runs a daemon on free ports, and returns the line with which it says it is ready."""
        command = [home / "bin/spark-class", f"org.apache.spark.deploy.{role}", *arguments]
        command[2:2] = ["--host", "127.0.0.1", "--port", "0", "--webui-port", "0"]
        log = tmp_path / f"{next(numbers)}.log"
        output = stack.enter_context(log.open("w"))
        daemon = subprocess.Popen(command, env=settings, stdout=output, stderr=output)
        stack.enter_context(daemon)
        stack.callback(daemon.terminate)
        for _ in range(600):
            if found := re.search(ready, log.read_text()):
                return found[0]
            time.sleep(0.1)
        pytest.fail(log.read_text())

    with ExitStack() as stack:
        numbers = count()
        address = start("master.Master", r"spark://127\.0\.0\.1:[1-9]\d*")
        for name in "ab":
            own = ["--cores", "1", "--memory", "1g", "--work-dir", tmp_path / f"worker-{name}"]
            start("worker.Worker", "Successfully registered", *own, address)
        yield address


@needs_spark
def test_a_cluster_makes_the_cut_and_stores_the_same_rows(
    empty, client, cluster, tmp_path, monkeypatch
):
    monkeypatch.setattr(spark, "FILE_PAIRS", 100)
    returned, pairs_of = [], spark.Pairs.of
    monkeypatch.setattr(
        spark.Pairs, "of", lambda rows: returned.append(len(rows["item_id"])) or pairs_of(rows)
    )
    rows = oracle.random_ratings(80, 50, 12)
    log = [
        {"user": u, "item": i, "quantity": r, "time": 1.7e9 + 86400 * (at % 90)}
        for at, (u, i, r) in enumerate(rows)
    ]
    empty.import_ratings(log, events=True, max_pairs=1, neighbors=7)
    expected = client.execute("SELECT * FROM pairs").fetchall()
    client.execute("DELETE FROM pairs")
    scratch = tmp_path / "shared folder"
    scratch.mkdir()
    done = empty.rebuild("spark", master=cluster, scratch=scratch)
    assert done.engine == "spark" and not [*scratch.iterdir()]
    assert client.execute("SELECT * FROM pairs").fetchall() == expected
    assert sum(returned) == len(expected) == 50 * 7
    assert all([*(tmp_path / f"worker-{name}").glob("app-*")] for name in "ab")


@needs_spark
def test_a_rebuild_from_a_thread_stops_only_the_spark_that_it_started(example, client, monkeypatch):
    from pyspark import SparkContext
    from pyspark.sql import SparkSession

    def rebuild_from_a_thread():
        with ThreadPoolExecutor(1) as pool:
            assert pool.submit(example.rebuild, "spark").result().engine == "spark"
        assert_pairs_are_true(client)

    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    rebuild_from_a_thread()
    with SparkContext("local[1]", "mine") as context:  # refused if another is still running
        rebuild_from_a_thread()
        assert context.emptyRDD().count() == 0
        session = SparkSession.builder.getOrCreate()
        session.range(3).createTempView("ratings")
        rebuild_from_a_thread()
        assert session.table("ratings").count() == 3
        assert session.conf.get("spark.app.name") == "mine"


def test_what_is_missing_is_named(example, monkeypatch, tmp_path):
    monkeypatch.setattr(spark, "find_spec", lambda _: None)
    with pytest.raises(ResourceError, match=r"pip install \".\[spark\]\""):
        example.rebuild("spark")
    monkeypatch.setattr(spark, "find_spec", lambda _: True)
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    with pytest.raises(ResourceError, match="needs Java"):
        example.rebuild("spark")
    monkeypatch.setattr(shutil, "which", lambda *_, **__: "java")
    with pytest.raises(InputError, match="needs scratch="):
        example.rebuild("spark", master="spark://127.0.0.1:7077")
