"""Every command, view and API method, as jobs for recsql alone."""

from collections.abc import Iterator
from dataclasses import replace

from benchmarks.runner import ROOT, Task
from benchmarks.tasks import (
    BUILT_IN,
    Job,
    api,
    bare,
    cli,
    commands,
    from_nothing,
    job,
    select,
    train,
    view_list,
    write,
)

NOTES = """\
A time with a peak memory is of a whole command. Any other is of a call in a warm process: `api-`
rows through `Recommender`, `sql-` rows through a plain sqlite3 connection. The methods that take
seconds, such as `train`, are timed as their commands."""

MODELS = ("affinity", "distance", "item-knn", "als")
USERS = ("median", "heaviest")
CONTEST = str(ROOT / "examples" / "contest.txt")
TWIN = "item-knn --name twin"  # both arms then cost the same, whichever the user is given
START = "experiment start item-knn twin --users 1000"
RATE, UNRATE = "rate {median} {item} {rating}", "forget {median} {item}"


def _command(name: str, line: str, *models: str, **steps: str) -> Job:
    return job(name, f"`{line.replace('{', '').replace('}', '')}`", cli(line, *models, **steps))


def _method(name: str, call: str, *models: str, **steps: str) -> Job:
    return job(f"api-{name}", f"`{call}`", api(call, *models, **steps))


def _served_by(model: str, statement: str) -> Task:
    task = bare(statement, model)
    return replace(task, before=commands(f"use {model}"), after=commands("use auto"))


def _in_experiment(task: Task) -> Task:
    return replace(
        task,
        needs=task.needs + commands("train item-knn", f"train {TWIN}"),
        before=commands(START),
        after=commands("experiment stop"),
    )


def _experiment_method(name: str, call: str, before: str = "") -> Job:
    return job(f"api-{name}", f"`{call}`", _in_experiment(api(call, before=before)))


def _for_model(model: str) -> Iterator[Job]:
    flag, keyword = f"--model {model}", f"model={model!r}"
    if model not in BUILT_IN:
        yield job(f"train-{model}", f"`train {model}`", train(model))
    yield _command(f"evaluate-{model}", f"evaluate {model} --holdout 0.2")
    yield _command(f"all-{model}", f"recommend --all {flag} --format csv", model)
    yield _command(f"predict-{model}", f"predict {{median}} {{item}} {flag}", model)
    yield _command(f"pairs-{model}", f"predict --pairs pairs.csv {flag}", model)
    yield _command(f"explain-{model}", f"explain {{median}} {{item}} {flag}", model)
    yield _command(f"similar-{model}", f"similar {{item}} {flag}", model)
    for user in USERS:
        name = f"{model}-{user}"
        yield _command(f"recommend-{name}", f"recommend {{{user}}} {flag}", model)
        yield _method(f"recommend-{name}", f"api.recommend({user}, {keyword})", model)
        yield _method(f"predict-{name}", f"api.predict({user}, item, {keyword})", model)
        yield _method(f"explain-{name}", f"api.explain({user}, item, {keyword})", model)
        what = f"`recommendations` by `{model}`, {user} user"
        yield job(f"sql-recommend-{name}", what, _served_by(model, view_list(user)))
    yield _method(f"visitor-{model}", f"api.recommend(ratings=profile, {keyword})", model)
    yield _method(f"similar-{model}", f"api.similar(item, {keyword})", model)
    yield _method(f"all-{model}", f"list(api.recommend_all({keyword}))", model)
    neighbors = "SELECT * FROM similar_items WHERE item_id = ? ORDER BY similarity DESC LIMIT 10"
    what = f"`similar_items` by `{model}`, one item"
    yield job(f"sql-similar-{model}", what, _served_by(model, select(neighbors, "item")))


def _view(name: str, where: str = "", parameter: str = "") -> Job:
    query = f"SELECT * FROM {name} {where}"
    return job(f"sql-{name.replace('_', '-')}", f"`{query}`", bare(select(query, parameter)))


_EXPOSE = select("INSERT INTO exposures (user_id) VALUES (?)", "median")

JOBS = (
    job("help", "`--help`", Task(commands("--help"))),
    job("solve", "`solve examples/contest.txt`", Task((("recsql", "solve", CONTEST),))),
    job("import", "`import`", from_nothing("import ratings.csv")),
    job(
        "import-no-pairs",
        "`import --max-pairs 0`",
        from_nothing("import ratings.csv --max-pairs 0"),
    ),
    _command("import-more", "import newcomer.csv", after="forget newcomer"),
    _command("forget-user", "forget newcomer", before="import newcomer.csv"),
    _command("rate", RATE, after=UNRATE),
    _command("forget", UNRATE, before=RATE),
    *(_command(line, line) for line in ("export", "status", "models", "check", "rebuild")),
    _command("sql", "sql 'SELECT * FROM popular_items LIMIT 10'"),
    _command("use", "use item-knn", "item-knn", after="use auto"),
    _command("drop", "drop trial", before="train item-knn --name trial"),
    *(each for model in MODELS for each in _for_model(model)),
    _command("refresh", "refresh", "item-knn", before=RATE, after=UNRATE),
    _command("publish", "publish sqlite:///published.db --model item-knn", "item-knn"),
    _command("audience", "audience {item} --model item-knn", "item-knn"),
    _command("hide", "hide {item}", after="hide --undo {item}"),
    _method("cart", "api.recommend(median, cart=[item], model='als')", "als"),
    _method("why", "api.recommend(median, why=True, model='als')", "als"),
    _method("unknown", "api.recommend('nobody', fallback='popular')"),
    _view("trending_items", "LIMIT 10"),
    _command("tune", "tune --trials 4", after="drop tuned"),
    _method("rate", "api.rate(median, item, rating)", after="api.forget(median, item)"),
    _method("forget", "api.forget(median, item)", before="api.rate(median, item, rating)"),
    _method("rating-count", "api.rating_count(median)"),
    _method("status", "api.status()"),
    _method("models", "api.models()"),
    _method("use", "api.use('auto')"),
    _method("sql", "api.sql('SELECT * FROM popular_items LIMIT 10')"),
    *(job(f"sql-write-{user}", f"A new rating, {user} user", write(user)) for user in USERS),
    _view("popular_items", "LIMIT 10"),
    _view("similarity", "WHERE item_id = ?", "item"),
    _view("item_pairs", "WHERE item_id = ?", "item"),
    job(
        "sql-ab-outside",
        "`recommendations` by `item-knn`, median user, outside an A/B test",
        _served_by("item-knn", view_list("median")),
    ),
    job(
        "sql-ab-during",
        "The same during a test of two such models",
        _in_experiment(bare(view_list("median"), before=_EXPOSE)),
    ),
    _command("experiment-start", START, "item-knn", TWIN, after="experiment stop"),
    job("experiment-report", "`experiment report`", _in_experiment(cli("experiment report"))),
    _command("experiment-stop", "experiment stop", "item-knn", TWIN, before=START),
    _experiment_method("log-exposure", "api.log_exposure(median)"),
    _experiment_method("log-event", "api.log_event(median, item)"),
    _experiment_method("experiment-report", "api.experiment_report()"),
    # Titles stay in the database, so these come last.
    _command("import-items", "import-items titles.csv"),
    _command("recommend-tag", "recommend {median} --tag tag0", before="import-items titles.csv"),
)
