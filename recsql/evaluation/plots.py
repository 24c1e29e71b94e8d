"""The report's charts. Only this module needs Matplotlib."""

from collections.abc import Iterator, Sequence
from io import BytesIO
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, MaxNLocator, NullFormatter, PercentFormatter

from recsql.core.ratings import Ratings
from recsql.evaluation.plan import date_of
from recsql.evaluation.results import Evaluation
from recsql.evaluation.roc import FALSE_POSITIVE_RATES

# Colors that stay apart under color blindness. Markers tell the models apart without them.
_COLORS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333")
_MARKERS = "osD^vP"
_MOST_LEVELS = 25


def data_shape(ratings: Ratings) -> Figure:
    """How often each rating is given, and how ratings spread over items and users."""
    figure, (histogram, *tails) = _panels(3, height=3.1)
    levels, counts = np.unique(ratings.values, return_counts=True)
    if len(levels) <= _MOST_LEVELS:
        width = 0.8 * (np.diff(levels).min() if len(levels) > 1 else 1)
        histogram.bar(levels, counts, width, color=_COLORS[0], edgecolor=_COLORS[0])
        if len(levels) <= 11:
            histogram.set_xticks(levels, [f"{level:g}" for level in levels])
    else:
        counts, edges = np.histogram(ratings.values, _MOST_LEVELS)
        histogram.stairs(counts, edges, fill=True, color=_COLORS[0])
        histogram.xaxis.set_major_locator(MaxNLocator(4))
        if counts.max() > 0.8 * len(ratings):  # play counts: all else would be invisible
            histogram.set_yscale("log")
    histogram.set(title="Ratings given", xlabel="rating", ylabel="ratings")
    histogram.yaxis.set_major_formatter(EngFormatter(sep=""))
    sides = {"items": ratings.item_counts, "users": ratings.user_counts}
    for axes, (side, sizes) in zip(tails, sides.items(), strict=True):
        sizes = np.sort(sizes[sizes > 0])[::-1]
        axes.plot(np.arange(1, len(sizes) + 1), sizes, color=_COLORS[0], marker="o", markevery=[0])
        axes.set(title=f"The long tail of {side}", xlabel=f"{side}, most ratings first")
        axes.set(ylabel="ratings (log scale)", yscale="log", ylim=(0.8, 2 * sizes[0]))
        axes.yaxis.set_minor_formatter(NullFormatter())
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(EngFormatter(sep=""))
    return figure


def curves(evaluations: Sequence[Evaluation]) -> Figure:
    """ROC curves, and precision and recall against the length of the list."""
    figure, (roc, precision, recall) = _panels(3, height=3.9)
    roc.plot([0, 1], [0, 1], color="#999999", linestyle=":")
    for result, style in _styled(evaluations):
        if result.roc_curve:
            roc.plot(FALSE_POSITIVE_RATES, result.roc_curve, markevery=(12, 10), **style)
        for axes, curve in ((precision, result.precision_curve), (recall, result.recall_curve)):
            axes.plot(range(1, len(curve) + 1), curve, markevery=max(result.k // 10, 1), **style)
    roc.set(title="ROC", xlabel="false positive rate", ylabel="true positive rate")
    for axes, name in ((precision, "precision"), (recall, "recall")):
        axes.set(title=f"{name.title()} against k", xlabel="list length k", ylabel=name)
        axes.set_ylim(bottom=0)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    _legend(figure, evaluations)
    return figure


def week_by_week(evaluations: Sequence[Evaluation]) -> Figure:
    """How the lists that were made at the cut did as they aged."""
    figure, (axes,) = _panels(1, height=3.6)
    for result, style in _styled(evaluations):
        axes.plot([week.ndcg for week in result.weeks], **style)
    weeks = evaluations[0].weeks
    ticks = range(0, len(weeks), 1 + len(weeks) // 10)
    labels = [f"{date_of(weeks[n].start)[:10]}\n{weeks[n].users:,} users" for n in ticks]
    axes.set_xticks(ticks, labels)
    axes.set(title="nDCG week by week", ylabel="nDCG (higher is better)")
    axes.set_ylim(bottom=0)
    _legend(figure, evaluations)
    return figure


def trade_off(evaluations: Sequence[Evaluation]) -> Figure:
    """Accuracy against how much of the catalogue the lists show, with the spread as whiskers."""
    titles = {"ndcg": ("nDCG", "higher")}
    if any(result.rmse is not None for result in evaluations):
        titles["rmse"] = ("RMSE", "lower")
    figure, panels = _panels(len(titles), height=3.9)
    for axes, (key, (name, better)) in zip(panels, titles.items(), strict=True):
        for result, style in _styled(evaluations):
            if result.catalog is not None and getattr(result, key) is not None:
                style.update(xerr=result.spread.get("catalog"), yerr=result.spread.get(key))
                style.update(markersize=8)
                axes.errorbar(result.catalog, getattr(result, key), **style)
        axes.set(title=f"{name} against catalogue coverage", ylabel=f"{name} ({better} is better)")
        axes.set_xlabel("share of the items ever listed")
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    _legend(figure, evaluations)
    return figure


def as_svg(figure: Figure) -> bytes:
    image = BytesIO()
    figure.savefig(image, format="svg", metadata={"Date": None})
    return image.getvalue()


def _panels(count: int, height: float) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(11, height), layout="constrained")
    panels = list(figure.subplots(1, count, squeeze=False)[0])
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="#e8e8e8")
        axes.set_axisbelow(True)
    return figure, panels


def _styled(evaluations: Sequence[Evaluation]) -> Iterator[tuple[Evaluation, dict[str, Any]]]:
    for n, result in enumerate(evaluations):
        color, marker = _COLORS[n % len(_COLORS)], _MARKERS[n % len(_MARKERS)]
        yield result, {"color": color, "marker": marker, "markersize": 4.5}


def _legend(figure: Figure, evaluations: Sequence[Evaluation]) -> None:
    names = [_clipped(result.model) for result in evaluations]
    columns = min(len(names), 125 // (max(map(len, names)) + 8))
    figure.set_figheight(figure.get_figheight() + 0.22 * (len(names) // columns - 1))
    handles = [Line2D([], [], **style) for _, style in _styled(evaluations)]
    # The names go in afterwards: Matplotlib hides a label like `_x`, and reads `$x$` as math.
    blanks = [" "] * len(names)
    legend = figure.legend(
        handles, blanks, loc="outside lower center", ncols=columns, frameon=False
    )
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=name, parse_math=False)


def _clipped(name: str, width: int = 110) -> str:
    name = "".join(character if character.isprintable() else " " for character in name)
    return name if len(name) <= width else f"{name[: width - 1]}…"
