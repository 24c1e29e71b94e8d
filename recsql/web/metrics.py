"""The server's figures, as Prometheus reads them."""

from prometheus_client import CollectorRegistry, Gauge, Histogram, ProcessCollector, generate_latest

from recsql import Recommender
from recsql.resources import sql

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 2.5, 10)


class Metrics:
    def __init__(self, recommender: Recommender) -> None:
        self._recommender = recommender
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._requests = Histogram(
            "recsql_request_seconds",
            "Requests, by the time to answer them",
            ["route", "status"],
            buckets=_SECONDS,
            registry=registry,
        )
        self._stored = Gauge("recsql_stored", "What the file holds", ["what"], registry=registry)
        self._changes = Gauge(
            "recsql_changes_since_training",
            "Ratings written or deleted since the default model was trained",
            registry=registry,
        )

    def count(self, route: str, status: int, seconds: float) -> None:
        self._requests.labels(route, status).observe(seconds)

    def text(self) -> bytes:
        names, (counts,) = self._recommender.sql(sql("pages/counts"))
        for name, count in zip(names, counts, strict=True):
            self._stored.labels(name).set(count)
        self._changes.set(next(m.changes_since for m in self._recommender.models() if m.default))
        return generate_latest(self._registry)
