"""The jobs in which recsql meets its peers."""

from dataclasses import replace

from benchmarks.runner import Command, Task
from benchmarks.tasks import api, cli, from_nothing, job, train, view_list, warm, write

NOTES = """\
A time with a peak memory is of whole processes: their sum, and the highest peak. Any other is of a
call in a warm process. The ratio is the fastest peer's time over recsql's, so above 1 recsql wins.
A `train` command reads the database and stores its model there; a peer reads the CSV file, fits,
and saves nothing. Lists have ten items. Neighbor models run at their defaults, but with `k=60`
a peer stores as many neighbors as recsql does."""

MSD = "Surprise KNNBasic"
CORNAC = "Cornac ItemKNN"
LENSKIT = "LensKit ItemKNN"
PRUNED = "LensKit ItemKNN:k=60"
COSINE = "implicit Cosine:k=60"
MF, BPR, ALS = "factors=100,epochs=20", "factors=64,epochs=100", "factors=64,epochs=10"
FIRST_KNN_LIST = (
    "import ratings.csv --max-pairs 0",
    "train item-knn",
    "recommend {median} --model item-knn",
)
_PEERS = "from benchmarks.peers import load, read"


def _trained(peer: str) -> str:
    return "read({!r}).fit({!r})".format(*peer.split())


def _script(code: str) -> Command:
    return ("benchmarks.probe", f"{_PEERS}; {code}")


def from_file(peer: str, then: str = "") -> Task:
    """A process in which a peer reads the ratings, fits, and goes on to `then`."""
    return Task((_script(f"peer = {_trained(peer)}; {then}"),), peer)


def from_saved(peer: str, then: str) -> Task:
    """A process in which a peer loads its saved model."""
    saving = _script(f"{_trained(peer)}.save({peer!r})")
    return Task((_script(f"peer = load({peer!r}); {then}"),), peer, needs=(saving,))


def in_memory(peer: str, statement: str) -> Task:
    return replace(warm(f"{_PEERS}; peer = {_trained(peer)}", statement), who=peer)


def served(peer: str) -> Task:
    return Task((("benchmarks.served", *peer.split()),), peer, inner=True)


def refit(peer: str) -> Task:
    """Reading the ratings again and fitting, in a process that is already running."""
    return replace(warm(_PEERS, _trained(peer)), who=peer)


def peer_fit(peer: str) -> Task:
    name, spec = peer.split()
    return replace(warm(f"{_PEERS}; peer = read({name!r})", f"peer.fit({spec!r})"), who=peer)


def own_fit(spec: str) -> Task:
    setup = (
        "from recsql.algorithms import build, train; from benchmarks.inputs import stored; "
        "ratings = stored()"
    )
    return api(f"train(build({spec!r}), ratings)", setup=setup)


JOBS = (
    job(
        "read",
        "Read the file; recsql also numbers the ids and sorts the ratings",
        warm(
            "from recsql.readers import ReadOptions, read",
            "read(['ratings.csv'], ReadOptions())",
        ),
        replace(warm("import pandas", "pandas.read_csv('ratings.csv')"), who="pandas read_csv"),
    ),
    job(
        "first-list",
        "File to first list: `import`, `recommend`",
        from_nothing("import ratings.csv", "recommend {median}"),
        from_file(MSD, "peer.top(median)"),
    ),
    job(
        "recommend",
        "`recommend` for the median user; the peer loads its saved model",
        cli("recommend {median}"),
        from_saved(MSD, "peer.top(median)"),
    ),
    job(
        "write",
        "The median user's new rating, committed by plain sqlite3; the peer reloads and refits",
        write("median"),
        refit(CORNAC),
    ),
    job(
        "write-list",
        "The same, and a fresh list from the `recommendations` view; the peer lists nothing",
        write("median", then=view_list("median")),
        refit(CORNAC),
    ),
    job("train-item-knn", "`train item-knn`", train("item-knn"), from_file(CORNAC)),
    job(
        "first-item-knn",
        "File to first list by `item-knn`: `import --max-pairs 0`, `train`, `recommend`",
        from_nothing(*FIRST_KNN_LIST),
        *(from_file(peer, "peer.top(median)") for peer in (CORNAC, PRUNED)),
    ),
    job(
        "first-run",
        "The same on the first run after installing, when Numba compiles",
        from_nothing(*FIRST_KNN_LIST, cold=True),
        from_file(CORNAC, "peer.top(median)"),
    ),
    job(
        "warm-list",
        "The median user's `item-knn` list in Python",
        api("api.recommend(median, model='item-knn')", "item-knn"),
        *(in_memory(peer, "peer.top(median)") for peer in (LENSKIT, PRUNED)),
    ),
    job(
        "http-list",
        "`item-knn` lists for random users, from the same server to 4 clients; the time for each",
        replace(api("", "item-knn"), commands=(("benchmarks.served", "recsql", "item-knn"),)),
        *map(served, (LENSKIT, PRUNED, COSINE)),
    ),
    job(
        "all-command",
        "`recommend --all` by `item-knn`; each side loads its saved model and writes CSV",
        cli("recommend --all --model item-knn --format csv", "item-knn"),
        *(from_saved(peer, "peer.print_all()") for peer in (PRUNED, COSINE)),
    ),
    job(
        "all-python",
        "`recommend_all`, which also reads the ratings and the model; a peer has both in memory",
        api("list(api.recommend_all(model='item-knn'))", "item-knn"),
        *(in_memory(peer, "peer.tops(peer.users)") for peer in (LENSKIT, PRUNED, COSINE)),
    ),
    job("train-slope-one", "`train slope-one`", train("slope-one"), from_file("Surprise SlopeOne")),
    job("fit-mf", "Fit `mf` in memory", own_fit(f"mf:{MF}"), peer_fit(f"Cornac MF:{MF}")),
    job("train-mf", "`train mf`", train(f"mf:{MF}"), from_file(f"Cornac MF:{MF}")),
    job("train-bpr", "`train bpr`", train(f"bpr:{BPR}"), from_file(f"implicit BPR:{BPR}")),
    job("fit-als", "Fit `als` in memory", own_fit(f"als:{ALS}"), peer_fit(f"implicit ALS:{ALS}")),
    job("train-als", "`train als`", train(f"als:{ALS}"), from_file(f"implicit ALS:{ALS}")),
)
