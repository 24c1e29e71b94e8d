import pytest

from recsql.ab_test import Count, detectable, judge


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


def test_the_detectable_difference_follows_the_usual_power_formula():
    assert detectable(2000, 0.1) == pytest.approx(2.8016 * (2 * 0.09 / 1000) ** 0.5, rel=1e-4)
