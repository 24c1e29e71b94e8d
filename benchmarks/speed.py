"""The jobs in which recsql meets its peers."""

from dataclasses import replace

from benchmarks.runner import Command, Task
from benchmarks.tasks import api, cli, from_nothing, job, train, view_list, warm, write

NOTES = """\
A time with a peak memory is of whole processes: their sum, and the highest peak. Any other is of a
call in a warm process. The ratio is the fastest peer's time over recsql's, so above 1 recsql wins.
To train, each side loads the ratings from its own file, fits, and stores the model. Lists have ten
items. With `k=60` a peer stores as many neighbors as recsql does."""

MSD = "Surprise KNNBasic"
PRUNED = "LensKit ItemKNN:k=60"
COSINE = "implicit Cosine:k=60"
NEIGHBORS = (PRUNED, COSINE)  # the two fastest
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


def peer_train(peer: str) -> Task:
    """A process in which a peer loads the ratings as it saved them, fits, and saves the model."""
    name, spec = peer.split()
    saving = _script(f"read({name!r}).save({name!r})")
    return Task((_script(f"load({name!r}).fit({spec!r}).save('trial')"),), peer, needs=(saving,))


def peer_fit(peer: str) -> Task:
    name, spec = peer.split()
    return replace(warm(f"{_PEERS}; peer = read({name!r})", f"peer.fit({spec!r})"), who=peer)


def own_fit(spec: str) -> Task:
    setup = (
        "from recsql.algorithms import build, train; from benchmarks.inputs import stored; "
        "ratings = stored()"
    )
    return api(f"train(build({spec!r}), ratings)", setup=setup)


def _pandas(who: str, code: str) -> Task:
    return replace(
        warm("import pandas", f"frame = pandas.read_csv('ratings.csv'); {code}"), who=who
    )


_READ = warm("from recsql.readers import ReadOptions, read", "read(['ratings.csv'], ReadOptions())")
_START = (
    "import gc; gc.disable(); import click, sqlalchemy; "
    "from recsql.core.parallel import _run_a_kernel; _run_a_kernel(); gc.freeze()"
)
JOBS = (
    job("read", "Read the file; the peer only splits it", _READ, _pandas("pandas", "")),
    job(
        "read-matrix",
        "Read it, number the ids, and keep one rating a pair, in order",
        _READ,
        _pandas(
            "pandas",
            "ids = ['user', 'item']; frame[ids] = frame[ids].apply(lambda c: c.factorize()[0]); "
            "frame.drop_duplicates(ids, keep='last').sort_values(ids)",
        ),
    ),
    job(
        "start",
        "Load the libraries, with Numba, and do nothing",
        Task((_script(_START),)),
        Task((_script("import implicit"),), "implicit"),
    ),
    job(
        "first-list",
        "File to first list, by squared differences: `import`, `recommend`",
        from_nothing("import ratings.csv", "recommend {median}"),
        from_file(MSD, "peer.top(median)"),
    ),
    job(
        "recommend",
        "Such a list by a new process, from what is stored",
        cli("recommend {median}"),
        from_saved(MSD, "peer.top(median)"),
    ),
    job(
        "write-list",
        "A new rating in the similarities, and a list, by plain sqlite3; the peer refits",
        write("median", then=view_list("median")),
        peer_fit(COSINE),
    ),
    job(
        "first-item-knn",
        "File to first `item-knn` list: `import --max-pairs 0`, `train`, `recommend`",
        from_nothing(*FIRST_KNN_LIST),
        *(from_file(peer, "peer.top(median)") for peer in NEIGHBORS),
    ),
    job(
        "first-run",
        "The same on the first run after installing, when Numba compiles",
        from_nothing(*FIRST_KNN_LIST, cold=True),
        from_file(COSINE, "peer.top(median)"),
    ),
    job(
        "recommend-item-knn",
        "An `item-knn` list by a new process",
        cli("recommend {median} --model item-knn", "item-knn"),
        *(from_saved(peer, "peer.top(median)") for peer in NEIGHBORS),
    ),
    job(
        "warm-list",
        "The same in a running program",
        api("api.recommend(median, model='item-knn')", "item-knn"),
        *(in_memory(peer, "peer.top(median)") for peer in NEIGHBORS),
    ),
    job(
        "http-list",
        "The same for random users, all behind recsql's server, to 4 clients",
        replace(api("", "item-knn"), commands=(("benchmarks.served", "recsql", "item-knn"),)),
        *map(served, NEIGHBORS),
    ),
    job(
        "all-command",
        "`recommend --all` by `item-knn`, as CSV",
        cli("recommend --all --model item-knn --format csv", "item-knn"),
        *(from_saved(peer, "peer.print_all()") for peer in NEIGHBORS),
    ),
    job(
        "all-python",
        "`recommend_all`, which reads the file; a peer has all in memory",
        api("list(api.recommend_all(model='item-knn'))", "item-knn"),
        in_memory(COSINE, "peer.tops(peer.users)"),
    ),
    job("fit-item-knn", "Fit `item-knn`", own_fit("item-knn"), *map(peer_fit, NEIGHBORS)),
    job("train-item-knn", "`train item-knn`", train("item-knn"), *map(peer_train, NEIGHBORS)),
    job(
        "train-slope-one", "`train slope-one`", train("slope-one"), peer_train("Surprise SlopeOne")
    ),
    job("fit-mf", "Fit `mf`", own_fit(f"mf:{MF}"), peer_fit(f"Cornac MF:{MF}")),
    job("train-mf", "`train mf`", train(f"mf:{MF}"), peer_train(f"Cornac MF:{MF}")),
    job("train-bpr", "`train bpr`", train(f"bpr:{BPR}"), peer_train(f"implicit BPR:{BPR}")),
    job("fit-als", "Fit `als`", own_fit(f"als:{ALS}"), peer_fit(f"implicit ALS:{ALS}")),
    job("train-als", "`train als`", train(f"als:{ALS}"), peer_train(f"implicit ALS:{ALS}")),
)
