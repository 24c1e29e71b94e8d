"""Who is in the table of accuracy: each algorithm, followed by the peers' nearest to it."""

from collections.abc import Iterator, Sequence

from recsql.algorithms import ALGORITHMS

NOTES = """\
The test part is data rows 5, 10, 15, ... of each file. `bias` stands in for every rating that a
model cannot predict, a peer's too. A model that only ranks has no RMSE. Surprise has no nDCG here,
because it lists by predicting one item at a time. A fit starts from ratings in memory; for `tune`
it includes the search, which sees only the training part. A peer searches for as long."""

RANKING_KNN = "item-knn:mode=ranking"
TUNED = ("tune:ranking", "tune:rating")
TUNED_PEERS = {"ranking": ("implicit", "Cornac"), "rating": ("Surprise",)}
SHARED_SETTINGS = ("k", "factors", "epochs")
PEERS = {
    "bias": ["Surprise BaselineOnly"],
    "user-knn": ["Surprise KNNWithMeans"],
    "item-knn": ["Surprise KNNBaseline", "LensKit ItemKNN"],
    RANKING_KNN: ["implicit Cosine", "LensKit ImplicitItemKNN"],
    "slope-one": ["Surprise SlopeOne"],
    "mf": ["Surprise SVD", "Cornac MF"],
    "bpr": ["implicit BPR"],
    "als": ["implicit ALS"],
}


def contenders(only: Sequence[str], tune: bool) -> Iterator[tuple[str, str]]:
    """Who, and what spec. A peer gets those of recsql's settings that mean the same to it."""
    everything = [*ALGORITHMS]
    everything.insert(everything.index("item-knn") + 1, RANKING_KNN)
    for spec in [*(only or everything), *TUNED * tune]:
        yield "recsql", spec
        name, _, text = spec.partition(":")
        if name == "tune":
            yield from ((who, spec) for who in TUNED_PEERS[text])
        settings = text.split(",")
        shared = ",".join(pair for pair in settings if pair.partition("=")[0] in SHARED_SETTINGS)
        ranks = name == "item-knn" and "mode=ranking" in settings
        for peer in PEERS.get(RANKING_KNN if ranks else name, []):
            who, algorithm = peer.split()
            yield who, f"{algorithm}:{shared}".removesuffix(":")
