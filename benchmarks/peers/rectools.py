"""RecTools: `rectools SPEC REPEATS` trains on history.csv and lists for the users in users.csv.

It needs an older NumPy than recsql does, so it runs in an interpreter of its own.
"""

import json
import sys
from datetime import timedelta
from time import perf_counter
from typing import Any

import pandas as pd
from pytorch_lightning import Trainer, seed_everything
from rectools import models
from rectools.dataset import Dataset

from benchmarks.peers import LENGTH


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


def build(spec: str) -> Any:
    name, _, setting = spec.partition(":")
    number = int(setting.partition("=")[2] or 0)
    if name == "SASRec":
        return sasrec(seconds=number)
    if name == "Popular":
        return models.PopularModel("n_interactions", period=timedelta(days=number))
    return models.EASEModel()


def main(spec: str, repeats: str) -> None:
    seed_everything(0, verbose=False)
    history = pd.read_csv("history.csv").assign(weight=1.0)
    history["datetime"] = pd.to_datetime(history["datetime"], unit="s")
    if spec == "EASE":  # it would add up a pair's rows, which ranks far worse
        history = history.drop_duplicates(["user_id", "item_id"])
    data, model = Dataset.construct(history), build(spec)
    start = perf_counter()
    model.fit(data)
    seconds = perf_counter() - start
    users = pd.read_csv("users.csv")["user_id"]
    lists = model.recommend(
        users, data, LENGTH, filter_viewed=repeats == "False", on_unsupported_targets="ignore"
    )
    lists.sort_values(["user_id", "rank"])[["user_id", "item_id", "rank"]].to_csv(
        "lists.csv", index=False
    )
    print(json.dumps(seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
