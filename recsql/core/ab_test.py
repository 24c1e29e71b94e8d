"""The statistics of an A/B test whose unit is the user."""

from bisect import bisect_left
from dataclasses import dataclass
from math import hypot, sqrt
from statistics import NormalDist
from typing import NamedTuple

Z = NormalDist().inv_cdf(0.975)  # 95%, two-sided
Z_POWER = NormalDist().inv_cdf(0.8)
Z_UNEVEN = NormalDist().inv_cdf(1 - 0.001 / 2)  # a fair split is this uneven once in 1,000 tests
_STEPS = 10**9  # the bisection's resolution, between a rate of 0 and a rate of 1


class Count(NamedTuple):
    model: str
    users: int
    converted: int


class Arm(NamedTuple):
    model: str
    users: int
    converted: int
    rate: float | None
    winner: bool
    difference: float | None  # this arm's rate minus the other's
    low: float | None  # the ends of the difference's 95% interval
    high: float | None


@dataclass(frozen=True)
class ExperimentReport:
    arms: tuple[Arm, Arm]
    planned_users: int
    running: bool
    verdict: str


def detectable(users: int, rate: float) -> float | None:
    """The minimum detectable rise in the conversion `rate`, at 80% power, if there is one.

    `users` counts both arms. The better arm's variance depends on the rise, so the power formula is
    solved by bisection.
    """

    def is_found(step: int) -> bool:
        rise = step / _STEPS
        mean, better = rate + rise / 2, rate + rise
        if_equal = sqrt(2 * mean * (1 - mean))
        if_better = sqrt(rate * (1 - rate) + better * (1 - better))
        return rise * sqrt(users / 2) >= Z * if_equal + Z_POWER * if_better

    possible = range(int((1 - rate) * _STEPS))
    least = bisect_left(possible, True, key=is_found)
    return least / _STEPS if least in possible else None


def judge(a: Count, b: Count, planned_users: int, running: bool) -> ExperimentReport:
    """Names a winner only at the planned size, since stopping early inflates false positives."""
    users = a.users + b.users
    arms = _arm(a, b), _arm(b, a)
    leader = next((arm for arm in arms if arm.low is not None and arm.low > 0), None)
    if abs(a.users - b.users) - 1 > Z_UNEVEN * sqrt(users):
        verdict = (
            f"No winner: a split of {a.users:,} to {b.users:,} users is too uneven to be chance. "
            "Check how exposures are logged and users are deleted, then start again."
        )
    elif users < planned_users:
        verdict = f"No winner{' yet' * running}: {users:,} of {planned_users:,} planned users."
    elif leader is None:
        verdict = "No winner: the interval includes zero, so the difference may be chance."
    else:
        verdict = f"{leader.model} wins: more of its users converted than chance would explain."
        first, second = (arm._replace(winner=arm is leader) for arm in arms)
        arms = first, second
    return ExperimentReport(arms, planned_users, running, verdict)


def _arm(own: Count, other: Count) -> Arm:
    """One arm's results. Newcombe's interval stays valid for small counts and rates near 0 or 1."""
    if not (own.users and other.users):
        return Arm(*own, own.converted / own.users if own.users else None, False, None, None, None)
    (rate, below, above), (other_rate, other_below, other_above) = _wilson(own), _wilson(other)
    difference = rate - other_rate
    low, high = difference - hypot(below, other_above), difference + hypot(above, other_below)
    return Arm(*own, rate, False, difference, low, high)


def _wilson(count: Count) -> tuple[float, float, float]:
    """The rate, and how far its Wilson interval reaches below and above it."""
    n, rate = count.users, count.converted / count.users
    centre = (count.converted + Z * Z / 2) / (n + Z * Z)
    half = Z * sqrt(n * rate * (1 - rate) + Z * Z / 4) / (n + Z * Z)
    return rate, rate - (centre - half), centre + half - rate
