"""The self-join on Spark. Ratings and pairs travel as Parquet files in a scratch folder."""

import os
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Any

import numpy as np

from recsql.core.affinity import is_evidence, weight
from recsql.errors import InputError, ResourceError
from recsql.messages.remedies import option
from recsql.resources import sql
from recsql.selfjoin import Pairs, Triples, duck
from recsql.selfjoin.cut import Cut

FILE_PAIRS = 2_000_000  # the most that is held in memory at once
_TURN = Lock()  # or one rebuild could borrow the session that another is about to stop


def require(master: str | None, scratch: Path | None) -> None:
    """Refuse, before any work is done, a run that cannot succeed."""
    if not find_spec("pyspark"):
        raise ResourceError(
            'The spark engine needs PySpark. In a clone of recsql, run: pip install ".[spark]"'
        )
    home = os.environ.get("JAVA_HOME")
    if not shutil.which("java", path=Path(home, "bin") if home else None):
        raise ResourceError(
            "The spark engine needs Java 17 or later. Install it (on Debian: apt-get install "
            "default-jre-headless), and put it on PATH or set JAVA_HOME."
        )
    if master and not master.startswith("local") and not scratch:
        raise InputError(
            f"A cluster needs {option('scratch')}, a folder that all machines see at the same path."
        )
    if scratch and not scratch.is_dir():
        raise InputError(f"There is no folder {scratch}. Create it, or change {option('scratch')}.")


@contextmanager
def item_pairs(
    ratings: Triples, master: str | None, scratch: Path | None, cut: Cut | None = None
) -> Iterator[Iterator[Pairs]]:
    """Every row of `item_pairs`, or only those that a cut keeps, in key order."""
    with (
        TemporaryDirectory(prefix="recsql-", dir=scratch) as name,
        closing(duck.connect()) as files,
    ):
        folder = Path(name).resolve()
        if any(sign in str(folder) for sign in "*?[]{}\\"):
            raise InputError(f"Spark would read {folder} as a pattern. Change {option('scratch')}.")
        if scratch:  # executors may run as other users: let in whoever the scratch folder does
            shutil.copymode(scratch, folder)
        files.register("arrays", ratings._asdict())
        files.table("arrays").write_parquet(str(folder / "ratings.parquet"))
        if cut:
            facts = {"raters": cut.raters, "lift": cut.lifts, "id_place": cut.id_places}
            files.register("items", {"item_id": np.arange(len(cut.raters)), **facts})
            files.table("items").write_parquet(str(folder / "items.parquet"))
        _run(folder, master or "local[*]", cut)
        # Spark numbers the files of a sorted result in order: by partition, then by part of it.
        parts = sorted(
            (folder / "pairs").glob("part-*.parquet"), key=lambda part: (len(part.name), part.name)
        )
        yield (
            Pairs.of(files.read_parquet(str(part), hive_partitioning=False).fetchnumpy())
            for part in parts
        )


def _run(folder: Path, master: str, cut: Cut | None) -> None:
    try:
        with _session(folder, master) as shared:
            session = shared.newSession()  # its own `ratings`, whatever the caller's is
            session.read.parquet(f"file://{folder}/ratings.parquet").createTempView("ratings")
            pairs = session.sql(sql("views/item_pairs"))
            if cut:
                pairs = _kept(pairs, session.read.parquet(f"file://{folder}/items.parquet"), cut)
            in_order = pairs.orderBy("item_id", "other_id")
            in_order.write.option("maxRecordsPerFile", FILE_PAIRS).parquet(f"file://{folder}/pairs")
    except Exception as error:  # PySpark's own errors and those of Java share no narrower base
        cause = " ".join(line.strip() for line in str(error).strip().splitlines()[:2])
        raise ResourceError(
            f"Spark failed: {cause} Nothing was changed. "
            f"Check {option('master')} and {option('scratch')}."
        ) from error


def _kept(pairs: Any, items: Any, cut: Cut) -> Any:
    """`Cut.kept` on the executors, so that only the kept rows come back."""
    from pyspark.sql import Window, functions

    sources = items.select("item_id", items.raters.alias("source_raters"))
    rows = pairs.join(sources, "item_id").join(
        items.withColumnRenamed("item_id", "other_id"), "other_id"
    )
    c, scale = rows.co_raters, cut.scale
    lifted = (
        weight(c, rows.sum_sq_diff, rows.source_raters, rows.raters, scale.variance) * rows.lift
    )
    counts = is_evidence(c, rows.source_raters, scale.few_raters)
    strength = functions.when(counts, lifted).otherwise(0).cast("float")
    strongest_first = Window.partitionBy("item_id").orderBy(strength.desc(), "id_place")
    ranked = rows.withColumn("place", functions.row_number().over(strongest_first))
    return ranked.where(ranked.place <= cut.neighbors).select(*pairs.columns)


@contextmanager
def _session(folder: Path, master: str) -> Iterator[Any]:
    """The Spark that the process already has, left as it is, or else one for this block only."""
    from pyspark import SparkContext
    from pyspark.sql import SparkSession, is_remote

    builder = (
        SparkSession.builder.appName("recsql")
        .master(master)
        .config("spark.ui.enabled", "false")
        .config("spark.ui.showConsoleProgress", "false")
        .config("spark.log.level", "ERROR")
        .config("spark.sql.warehouse.dir", str(folder / "warehouse"))
    )
    if master.startswith("local"):  # nothing needs to listen on the network
        builder.config("spark.driver.host", "127.0.0.1")
    with _TURN:
        # getActiveSession() sees only this thread's, and stopping any session stops the context.
        if SparkContext._active_spark_context or is_remote():
            yield SparkSession.builder.getOrCreate()
        else:
            with builder.getOrCreate() as started:
                yield started
