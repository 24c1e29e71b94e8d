import numpy as np
import pytest

from recsql.core.ab_test import Count, detectable, judge


def test_the_interval_is_newcombes():
    # The Wilson intervals are 0.6918 to 0.8770 around 0.8, and 0.4905 to 0.7004 around 0.6, so
    # the ends are 0.2 - hypot(0.1082, 0.1004) and 0.2 + hypot(0.0770, 0.1095).
    a, b = judge(Count("a", 70, 56), Count("b", 80, 48), 150, True).arms
    assert (a.difference, a.low, a.high) == pytest.approx((0.2, 0.0524, 0.3339), abs=5e-5)
    assert (b.low, b.high) == pytest.approx((-a.high, -a.low))
    assert (a.winner, b.winner) == (True, False)


@pytest.mark.parametrize(
    ("a", "b", "planned", "why"),
    [
        ((500, 400), (500, 100), 1001, "1,000 of 1,001"),
        ((600, 500), (400, 10), 1000, "too uneven"),
        ((500, 100), (500, 110), 1000, "includes zero"),
        ((500, 0), (500, 0), 1000, "includes zero"),
        ((0, 0), (0, 0), 10, "0 of 10"),
    ],
)
def test_no_winner_is_named_and_the_verdict_says_why(a, b, planned, why):
    report = judge(Count("a", *a), Count("b", *b), planned, True)
    assert why in report.verdict and not any(arm.winner for arm in report.arms)


@pytest.mark.parametrize("rate", [0.1, 0.5])
@pytest.mark.parametrize("users", [22, 50, 200, 2000, 1_000_000])
def test_the_detectable_rise_is_found_four_times_in_five(users, rate):
    rng, rise = np.random.default_rng(0), detectable(users, rate)
    wins = []
    for in_a in rng.binomial(users, 0.5, 5000).tolist():
        a = Count("a", in_a, rng.binomial(in_a, rate))
        b = Count("b", users - in_a, rng.binomial(users - in_a, rate + rise))
        wins.append(judge(a, b, users, False).arms[1].winner)
    assert np.mean(wins) == pytest.approx(0.8, abs=0.025)


def test_too_few_users_can_detect_no_rise():
    # Even 50% against 100% needs 2 * ((1.96 * sqrt(0.375) + 0.8416 * 0.5) / 0.5)² = 21.02 users.
    assert detectable(21, 0.5) is None
