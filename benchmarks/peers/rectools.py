"""RecTools: `rectools REPEATS` fits each spec on stdin to history.csv, and lists for users.csv.

It needs an older NumPy than recsql does, so it runs in an interpreter of its own.
"""

import json
import sys
from datetime import timedelta
from time import perf_counter
from typing import Any

import pandas as pd
from implicit.als import AlternatingLeastSquares
from implicit.nearest_neighbours import BM25Recommender
from pytorch_lightning import Trainer, seed_everything
from rectools import models
from rectools.dataset import Dataset
from threadpoolctl import threadpool_limits

from benchmarks.peers import LENGTH, parsed


def sasrec(seconds: int) -> Any:
    """Small enough to make headway on a CPU, and stopped by the clock."""
    quiet: dict[str, Any] = {"logger": False, "enable_checkpointing": False}
    return models.SASRecModel(
        n_factors=64,
        n_heads=2,
        session_max_len=20,
        lr=0.005,
        get_trainer_func=lambda: Trainer(
            max_time=timedelta(seconds=seconds), max_epochs=-1, enable_progress_bar=False, **quiet
        ),
    )


def build(name: str, days: float, settings: dict[str, Any]) -> Any:
    if name == "SASRec":
        return sasrec(**settings)
    if name == "Popular":
        return models.PopularModel("n_interactions", period=timedelta(days=days))
    if name == "ALS":
        return models.ImplicitALSWrapperModel(AlternatingLeastSquares(**settings, random_state=0))
    if name == "BM25":
        return models.ImplicitItemKNNWrapperModel(BM25Recommender(**settings))
    return models.EASEModel(**settings)


def run(spec: str, repeats: str) -> None:
    """What is older than the setting `days` counts a tenth."""
    seed_everything(0, verbose=False)
    name, settings = parsed(spec)
    days, history = settings.pop("days", 9999), pd.read_csv("history.csv")
    age = history["datetime"].max() - history["datetime"]
    history["weight"] = (age < days * 86_400).map({True: 1.0, False: 0.1})
    history["datetime"] = pd.to_datetime(history["datetime"], unit="s")
    if name == "EASE" or (name in ("ALS", "BM25") and repeats == "False"):
        # They would add up a pair's rows, which ranks far worse.
        history = history.sort_values("datetime").drop_duplicates(
            ["user_id", "item_id"], keep="last"
        )
    data, model = Dataset.construct(history), build(name, days, settings)
    start = perf_counter()
    model.fit(data)
    fitted = perf_counter()
    users = pd.read_csv("users.csv")["user_id"]
    lists = model.recommend(
        users, data, LENGTH, filter_viewed=repeats == "False", on_unsupported_targets="ignore"
    )
    seconds = fitted - start, perf_counter() - fitted
    lists.sort_values(["user_id", "rank"])[["user_id", "item_id", "rank"]].to_csv(
        "lists.csv", index=False
    )
    print(json.dumps(seconds), flush=True)


if __name__ == "__main__":
    for line in sys.stdin:
        # As implicit advises: its ALS runs threads of its own.
        with threadpool_limits(1 if line.startswith("ALS") else None, "blas"):
            run(line.strip(), sys.argv[1])
