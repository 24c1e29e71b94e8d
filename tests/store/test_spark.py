import shutil
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

import pytest

from recsql.errors import InputError, ResourceError
from recsql.selfjoin import spark
from tests import oracle
from tests.checks import needs

needs_spark = needs(find_spec("pyspark") and shutil.which("java"), "the spark extra and Java")


@needs_spark
def test_separate_executors_store_the_same_rows_as_sqlite(empty, client, tmp_path, monkeypatch):
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    monkeypatch.setattr(spark, "FILE_PAIRS", 100)
    empty.import_ratings(oracle.random_ratings(80, 50, 12))
    expected = client.execute("SELECT * FROM pairs").fetchall()
    client.execute("DELETE FROM pairs")
    scratch = tmp_path / "shared folder"
    scratch.mkdir()
    done = empty.rebuild("spark", master="local-cluster[2,1,1024]", scratch=scratch)
    assert done.engine == "spark" and not [*scratch.iterdir()]
    assert client.execute("SELECT * FROM pairs").fetchall() == expected


@needs_spark
def test_a_rebuild_from_a_thread_stops_only_the_spark_that_it_started(example, monkeypatch):
    from pyspark import SparkContext
    from pyspark.sql import SparkSession

    def rebuild_from_a_thread():
        with ThreadPoolExecutor(1) as pool:
            assert pool.submit(example.rebuild, "spark").result().engine == "spark"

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
