"""Offline evaluation: splits, metrics and the report."""

from recsql.evaluation.compare import baselines, evaluate
from recsql.evaluation.results import METRICS, Evaluation, Gain, Liked

__all__ = ["METRICS", "Evaluation", "Gain", "Liked", "baselines", "evaluate"]
