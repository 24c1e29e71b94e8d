"""`python -m benchmarks`: prints Markdown tables, a row as soon as it is measured."""

import json
import os
import shutil
from collections.abc import Callable, Sequence
from contextlib import chdir
from fnmatch import fnmatch
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from benchmarks import accuracy, interfaces, markdown, speed
from benchmarks.generate import SHAPES
from benchmarks.runner import MEMORY, PATIENCE, Bench, Failure, Limits, Task
from benchmarks.tasks import Job

FILE = click.Path(exists=True, dir_okay=False, resolve_path=True)
COMMON_OPTIONS = (
    click.option("--shape", "shapes", type=click.Choice([*SHAPES]), multiple=True),
    click.option("--seed", default=0, help="Of the generated shapes."),
    click.option("--time-limit", default=900.0, help="Seconds for each process."),
    click.option(
        "--memory-limit", default=round(0.7 * MEMORY / 1e9, 1), help="GB for each process."
    ),
)
TIMING_OPTIONS = (
    click.option("--file", "files", type=FILE, multiple=True, help="Ratings that recsql reads."),
    click.option("--only", metavar="ROW", multiple=True, help="A row's name, or as in 'train-*'."),
    click.option(
        "--repeats",
        type=click.IntRange(min=1),
        default=3,
        help=f"Fewer for a contender that has taken {PATIENCE} s.",
    ),
)


@click.group(context_settings={"show_default": True})
def main() -> None:
    """Measure recsql. For the peers, run first: pip install ".[benchmark]"

    --shape, --file and --only can be repeated. With no data named, the shape is 1m.
    """


def command(name: str, *options: Callable[[Any], Any]) -> Callable[[Any], click.Command]:
    def decorate(function: Any) -> click.Command:
        for option in reversed([*options, *COMMON_OPTIONS]):
            function = option(function)
        return main.command(name)(function)

    return decorate


@command("speed", *TIMING_OPTIONS)
def time_beside_peers(only: Sequence[str], repeats: int, **data: Any) -> None:
    """Time recsql and its peers side by side."""
    jobs = _chosen(speed.JOBS, only)
    for bench in _benches("timing", **data).values():
        click.echo(f"{bench.facts['summary']}\n")
        click.echo(markdown.header("Row", "Job", "recsql", "Peers", "Ratio"))
        for job in jobs:
            cells = markdown.side_by_side(job.tasks, bench.compare(job.tasks, repeats))
            click.echo(markdown.row(job.name, job.what, *cells))
        click.echo()
    click.echo(f"{speed.NOTES}\n\n{_runs(repeats)} {markdown.machine()}")


@command("interfaces", *TIMING_OPTIONS)
def time_interfaces(only: Sequence[str], repeats: int, **data: Any) -> None:
    """Time every command, view and API method of recsql."""
    jobs, benches = _chosen(interfaces.JOBS, only), _benches("timing", **data)
    click.echo(markdown.header("Row", "Job", *benches))
    for job in jobs:
        results = (bench.compare(job.tasks, repeats)[0] for bench in benches.values())
        click.echo(markdown.row(job.name, job.what, *map(markdown.cell, results)))
    click.echo(f"\n{_summaries(benches)}\n\n{interfaces.NOTES}\n")
    click.echo(f"{_runs(repeats)} {markdown.machine()}")


@command(
    "accuracy",
    click.argument("files", type=FILE, nargs=-1),
    click.option("--only", metavar="SPEC", multiple=True, help="As in mf:factors=100,epochs=20."),
    click.option("--tune", is_flag=True, help="Add `tune` for both goals, and tuned peers."),
)
def measure_accuracy(only: Sequence[str], tune: bool, **data: Any) -> None:
    """Score each algorithm beside its peers, which get the same k, factors and epochs.

    A file has a rating in each row. `recsql export` makes such a file of any other.
    """
    benches = _benches("accuracy", **data)
    columns = (title for name in benches for title in (f"{name}: RMSE", "nDCG@10", "Fit"))
    click.echo(markdown.header("Model", *columns))
    budgets: dict[tuple[str, str], float] = {}  # a peer's `tune` gets the seconds of recsql's
    for who, spec in accuracy.contenders(only, tune):
        cells = [f"`{spec}`" if who == "recsql" else f"{who} {spec}"]
        for name, bench in benches.items():
            try:
                budget = [str(budgets[name, spec])] if (name, spec) in budgets else []
                bench.run(Task((("benchmarks.judge", who, spec, *budget),)))
                rmse, ndcg, seconds = json.loads(bench.printed())
                budgets.setdefault((name, spec), seconds)
                cells += markdown.figures(rmse, ndcg, seconds)
            except Failure as failure:
                cells += [str(failure), "", ""]
        click.echo(markdown.row(*cells))
    click.echo(f"\n{_summaries(benches)}\n\n{accuracy.NOTES}\n\n{markdown.machine()}")


@main.command("future")
@click.argument("file", type=FILE)
@click.argument("specs", metavar="[SPEC]...", nargs=-1)
@click.option("--cut", metavar="DATE", help="Without it, each user's last item is hidden.")
@click.option("--until", metavar="DATE", help="Where the test period ends.")
@click.option("--repeats", is_flag=True, help="An item that a user had before can be a hit.")
@click.option("--peer", "peers", multiple=True, help="Such as EASE, SASRec:seconds=N or tune.")
@click.option("--peer-python", default="python", help="An interpreter with rectools[torch].")
def measure_future(
    file: str,
    specs: Sequence[str],
    cut: str | None,
    until: str | None,
    repeats: bool,
    peers: Sequence[str],
    peer_python: str,
) -> None:
    """Judge lists on what came later, beside RecTools. A SPEC is an algorithm's, or tune."""
    from benchmarks import future

    if "tune" in peers and "tune" not in specs:
        raise click.UsageError("A peer is tuned for as long as `tune` takes, so name that too.")
    python = os.path.abspath(shutil.which(peer_python) or peer_python)  # noqa: PTH100
    with TemporaryDirectory() as folder, chdir(folder):
        split = future.split_of(file, cut, until, repeats)
        click.echo(markdown.header("Model", "nDCG@10", "Fit"))
        for who, ndcg, seconds in future.rows(split, specs, peers, python):
            click.echo(markdown.row(who, *markdown.figures(None, ndcg, seconds)[1:]))
    click.echo(f"\nTested on {split.description}: {split.counted.sum():,} users.")
    click.echo(markdown.machine())


@main.command("job")
@click.argument("job", type=click.Choice(["cart", "next", "again"]))
@click.argument("file", type=FILE)
@click.argument("specs", metavar="[SPEC]...", nargs=-1)
@click.option("--cut", metavar="DATE", help="Without it, the latest fifth is hidden.")
@click.option("-k", default=10, help="The length of the lists.")
@click.option("--customers", is_flag=True, help="Leave guests out of the test part.")
@click.option("--known-items", is_flag=True, help="Leave out later events on items that are new.")
def measure_job(
    job: str, file: str, specs: Sequence[str], cut: str | None, k: int, **leaving_out: bool
) -> None:
    """Judge one job's lists beside its peers. A SPEC is an algorithm's, or tune."""
    from benchmarks import future, jobs

    with TemporaryDirectory() as folder, chdir(folder):
        split = jobs.split_of(job, future.imported(file), cut, **leaving_out)
    for line in jobs.table(job, split, specs, k):
        click.echo(line)
    click.echo(f"\nTested on {split.description}.\n{markdown.machine()}")


@main.command("load")
@click.argument("database", type=FILE)
@click.option("--seconds", default=600, help="How long it lasts.")
@click.option("--rate", default=300, help="Requests a second. A tenth are new ratings.")
def put_under_load(database: str, seconds: int, rate: int) -> None:
    """Load a server on a copy of DATABASE, with a refresh and an import, then kill it."""
    from benchmarks import load

    with TemporaryDirectory() as folder, chdir(folder):
        shutil.copy(database, "recsql.db")
        for line in load.report(load.run(seconds, rate)):
            click.echo(line)
    click.echo(f"\n{markdown.machine()}")


def _chosen(jobs: Sequence[Job], patterns: Sequence[str]) -> list[Job]:
    names = [job.name for job in jobs]
    for pattern in patterns:
        if not any(fnmatch(name, pattern) for name in names):
            raise click.UsageError(f"There is no row {pattern!r}. Choose from: {', '.join(names)}.")
    return [job for job in jobs if any(fnmatch(job.name, each) for each in patterns or "*")]


def _benches(
    purpose: str,
    shapes: Sequence[str],
    files: Sequence[str],
    seed: int,
    time_limit: float,
    memory_limit: float,
) -> dict[str, Bench]:
    """A temporary folder for each data set, by its name, with the inputs written."""
    benches = {}
    for source in dict.fromkeys([*shapes, *files] or ["1m"]):
        name = "/".join(Path(source).parts[-2:])  # many a file is called ratings.csv
        folder = click.get_current_context().with_resource(TemporaryDirectory())
        benches[name] = bench = Bench(Path(folder), Limits(time_limit, memory_limit))
        try:
            bench.prepare("benchmarks.inputs", purpose, source, str(seed))
        except Failure as failure:
            raise click.ClickException(f"{source} could not be prepared: {failure}.") from failure
        bench.facts["summary"] = f"**{name}**: {bench.facts['summary']}."
    return benches


def _summaries(benches: dict[str, Bench]) -> str:
    return "\n".join(f"- {bench.facts['summary']}" for bench in benches.values())


def _runs(repeats: int) -> str:
    return f"Runs for each median, after one to warm up: {repeats}, or those begun in {PATIENCE} s."


if __name__ == "__main__":
    main()
