import json
import shlex
from dataclasses import replace

import numpy as np
import pytest

from recsql.algorithms import build, train
from recsql.errors import InputError
from recsql.evaluation import evaluate, search, tune_space
from recsql.evaluation.jobs.again import again_split
from recsql.evaluation.jobs.carts import cart_split
from recsql.evaluation.jobs.visits import visit_split
from recsql.evaluation.objectives import Estimate, ndcg
from recsql.evaluation.tasks import UserTask
from recsql.evaluation.tune import can_judge, tune
from tests.datasets import START, from_log, orders
from tests.planted import clubs

DAY, MINUTE = 86_400, 1 / 1440
CUT = START + 10 * DAY


def with_baskets(baskets):
    """The data of (user, day, items) baskets."""
    data = from_log([(user, item, 1, day) for user, day, items in baskets for item in items])
    numbers = np.repeat(np.arange(len(baskets)), [len(items) for *_, items in baskets])
    return replace(data, log=replace(data.log, baskets=numbers.astype(np.int32)))


def shop(n_baskets=400, pairs=20, users=60):
    """Each basket holds an even item and the one after it, from its customer's few favorites."""
    rng = np.random.default_rng(0)
    chosen = [(n % users, (n % users + rng.integers(4)) % pairs) for n in range(n_baskets)]
    return [(user, n / 4, [2 * pair, 2 * pair + 1]) for n, (user, pair) in enumerate(chosen)]


def given_items(requests):
    """Each request's items, from first to last."""
    own = [requests.train.of_user(request) for request in range(requests.train.n_users)]
    return [one.items[np.argsort(one.times)].tolist() for one in own]


def test_a_cart_hides_one_item_of_a_later_basket_and_trains_on_none_of_it():
    early = [(0, 1, [0, 1]), (1, 2, [2, 3])]
    late = [(-1, 11, [0, 1, 1, 2]), (0, 12, [3]), (1, 13, list(range(31)))]
    split = cart_split(with_baskets(early + late), 0.2, CUT, seed=0)
    assert (split.sources, split.train.log.items.tolist()) == (1, [0, 1, 2, 3])
    wanted, ones = split.requests.test.items, given_items(split.one_item)
    for rest, [one], hidden in zip(given_items(split.requests), ones, wanted, strict=True):
        assert sorted([*rest, hidden]) == [0, 1, 2]
        assert one in rest


def test_baskets_without_times_are_split_in_the_order_of_storing():
    data = with_baskets([(n, None, [n, n + 1]) for n in range(5)])
    split = cart_split(data, 0.2, None, seed=0)
    assert set(split.requests.test.items) == {4, 5}
    assert split.train.log.baskets.max() == 3


def test_a_cart_model_finds_the_partner_and_a_bestseller_list_is_the_same_for_all():
    models = {name: build(name) for name in ("together", "popular", "user-knn", "als")}
    found = evaluate(models, with_baskets(shop()), job="cart", k=1)
    together, popular, neighbors, factors = found
    assert together.recall == together.one_item_recall == 1
    assert together.commonest < 0.2 < 0.8 < popular.commonest
    assert neighbors.recall == 0  # a visitor has no neighbors
    assert factors.recall > 5 / 39  # five times what guessing finds


def test_each_step_of_a_later_visit_is_given_the_distinct_items_before_it():
    straddling = [(1, item, 1, 10 + (n - 1) * MINUTE) for n, item in enumerate([2, 1, 2, 0])]
    after_a_pause, order = [(1, 3, 1, 11)], [(2, 0, 1, 12), (2, 1, 1, 12)]
    split = visit_split(from_log([(0, 0, 1, 1), *straddling, *after_a_pause, *order]), 0.2, CUT, 0)
    assert given_items(split.requests) == [[2], [2, 1], [1, 2]]
    assert split.requests.test.items.tolist() == [1, 2, 0]
    assert len(split.train.log) == 1


def test_a_visit_may_be_offered_its_own_items():
    stays = [(user, user % 3, 1, user + n * MINUTE) for user in range(20) for n in range(2)]
    [found] = evaluate({"session": build("session")}, from_log(stays), job="next", k=1)
    assert (found.users, found.mrr) == (4, 1)  # the latest fifth


def test_again_lists_only_own_items_by_score_and_then_by_time():
    before = [(0, 0, 1, 1), (0, 1, 1, 3), (0, 2, 1, 2), (1, 3, 1, 1), (2, 3, 1, 1)]
    split = again_split(from_log([*before, (0, 2, 1, 11), (0, 3, 1, 11)]), 0.2, CUT, 0)
    model = replace(
        train(build("popular"), split.train), item_bias=np.array([1, np.nan, np.nan, 9])
    )
    assert split.lists(model, 10).items.tolist() == [0, 1, 2]
    assert split.figures(model, 10)["ndcg"] == 0.5  # the only repeat is third


@pytest.mark.parametrize(
    ("job", "options", "message"),
    [
        ("cart", {}, "no basket.*--basket"),
        ("next", {}, "no visit.*--time"),
        ("again", {"cut": CUT + 999 * DAY}, "another --cut"),
        ("again", {"folds": 3}, "give only --cut or --holdout"),
        ("basket", {}, "--for basket is not a job"),
    ],
)
def test_a_job_that_cannot_be_judged_says_why(job, options, message, flags):
    with pytest.raises(InputError, match=message):
        evaluate({}, from_log(orders()), job=job, **options)


def test_a_few_afterthoughts_among_orders_are_not_visits():
    baskets = [(user, day, list(range(20))) for user, day, _ in shop()]
    data = with_baskets([*baskets, *((user, day + MINUTE, [0]) for user, day, _ in baskets)])
    assert visit_split(data, 0.2, None, 0).sources == 80
    assert not can_judge("next", data, None, 0)


@pytest.mark.parametrize(("days_between_users", "are_visits"), [(0, False), (0.1, True)])
def test_times_that_only_number_the_events_are_not_visits(days_between_users, are_visits):
    steps = [(user, n) for user in range(600) for n in range(2 + (user % 6 == 0))]
    data = from_log([(user, n, 1, user * days_between_users + n * MINUTE) for user, n in steps])
    assert can_judge("next", data, None, 0) == are_visits


def test_a_model_that_shows_every_cart_the_same_item_cannot_win(monkeypatch):
    monkeypatch.setitem(tune_space._JOB_STARTS, "cart", ("together", "content"))
    baskets = [(user, day, [*items, 400]) for user, day, items in shop(1000, 200, users=200)]
    data = with_baskets(baskets)
    data = replace(data, titles={str(item): f"w{item // 2}" for item in range(400)})
    tuning = tune(data, goal="cart", trials=2)
    assert tuning.winner == build("content")
    assert "the same item to" in next(t.error for t in tuning.leaderboard if t.spec == "together")


def test_a_figure_is_the_mean_over_periods_that_each_train_on_their_own_past(monkeypatch):
    tasks = []
    monkeypatch.setattr(UserTask, "may_blend", lambda task, _: tasks.append(task))
    tuning = tune(from_log(orders(users=80, items=40)), trials=14, k=3)
    splits = tasks[0].splits
    assert "2 periods before" in tuning.split
    assert splits[0].cut > np.nanmax(splits[1].test.times) >= splits[1].cut > splits[2].cut
    assert any("Dropped" in (trial.error or "") for trial in tuning.leaderboard)
    for trial in [trial for trial in tuning.leaderboard if trial.value][:5]:
        each = [ndcg(train(build(trial.spec), split.train), split, 3) for split in splits]
        assert trial.value == pytest.approx(np.mean(each))


@pytest.mark.parametrize(("lead", "winner"), [(0.01, "ease"), (0.3, "bpr")])
def test_a_model_with_unsteady_lists_wins_only_beyond_noise(monkeypatch, lead, winner):
    def estimate(_, algorithm, *__):
        swing = np.tile([0.4, -0.4], 50)  # so a standard error of the difference is 0.04
        gains = {build("ease"): 0.5, build("bpr"): 0.5 + lead + swing}.get(algorithm, 0)
        return Estimate(np.mean(gains), 0, np.zeros(100) + gains)

    monkeypatch.setitem(tune_space._STARTS, "ranking", ("ease", "bpr"))
    monkeypatch.setattr(tune_space, "_MOST_ROUNDS", 1)
    monkeypatch.setattr(UserTask, "estimate", estimate)
    assert tune(clubs()[0], trials=2).leaderboard[0].spec == winner


def test_a_time_limit_keeps_the_best_so_far(monkeypatch):
    trials = []
    monkeypatch.setattr(search, "monotonic", lambda: 10.0 * len(trials))
    tuning = tune(clubs()[0], time=45, progress=lambda *_: trials.append(1))
    assert tuning.timed_out
    assert {"popular", "bias", "ease", "als"} == {
        trial.spec for trial in tuning.leaderboard if "blend" not in trial.spec
    }


@pytest.fixture
def stocked(run, tmp_path):
    lines = (
        f"{user},{item},{START + day * DAY:.0f},{basket}\n"
        for basket, (user, day, items) in enumerate(shop(600))
        for item in items
    )
    (tmp_path / "orders.csv").write_text("user,item,time,basket\n" + "".join(lines))
    run("import", "orders.csv")


def test_tune_stores_a_winner_for_each_job_that_the_log_can_judge(stocked, run, client):
    told = run("tune", "--trials", 1, "--use").stderr
    assert "stored as tuned-cart; it now serves the cart job" in told
    chosen = client.execute("SELECT job, name FROM job_models JOIN models USING (model_key)")
    assert dict(chosen) == {"cart": "tuned-cart", "again": "tuned-again"}
    assert "bias" in {spec for (spec,) in client.execute("SELECT spec FROM tuning_trials")}
    rows = json.loads(run("evaluate", "tuned-cart", "--for", "cart", "--format", "json").stdout)
    assert [row["model"] for row in rows] == ["tuned-cart", "popular", "trending"]
    assert rows[0]["one_item_recall"] == 1


def test_tune_for_one_job_stores_only_its_winner(stocked, run):
    printed = run("tune", "--for", "cart", "--trials", 1)
    assert "recsql use tuned-cart --for cart" in printed.stderr
    run(*shlex.split(printed.stdout.splitlines()[-1].partition(": ")[2])[1:])
    names = [row["name"] for row in json.loads(run("models", "--format", "json").stdout)]
    assert [name for name in names if "tuned" in name] == ["tuned-cart"]


def test_ctrl_c_stores_the_best_so_far_and_changes_no_list(stocked, run, empty, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(search.Search, "_blend", interrupt)
    with pytest.warns(match="tuned-partial"), pytest.raises(KeyboardInterrupt):
        empty.tune(trials=1, use=True)
    models = {row["name"]: row for row in json.loads(run("models", "--format", "json").stdout)}
    assert "tuned" not in models and not models["tuned-partial"]["default"]
