"""An evaluation as one HTML page that needs no other file and no network."""

import warnings
from base64 import b64encode
from collections.abc import Collection, Sequence
from html import escape
from importlib.resources import files
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from string import Template

import numpy as np

from recsql.core.dataset import Dataset
from recsql.errors import ResourceError
from recsql.evaluation.results import METRICS, Evaluation

_TABLES = {
    "Are the lists right?": ("ndcg", "precision", "recall", "f1", "map", "mrr", "auc", "dcg"),
    "Are the scores right?": ("rmse", "mae", "spearman", "pearson", "coverage", "coverage_all"),
    "What do the lists show?": ("catalog", "novelty", "diversity", "fallout"),
    "Counts and cost": ("tp", "fp", "fn", "tn", "fit_seconds"),
}
_MEANINGS = {**METRICS, "fit_seconds": "How long one training took."}
_LOWER_IS_BETTER = {"rmse", "mae", "fallout", "fp", "fn", "fit_seconds"}
_COUNTS = {"tp", "fp", "fn", "tn"}
_SHOWN = 10  # items of a history or a list
_WEEKS = """<h2>Week by week</h2>
<p>The lists are made once, at the cut, and judged by what users took in each week after it. A
falling line is a model going stale. The last week may be cut short.</p>
<div class="scroll"><img alt="nDCG in each week" src="data:image/svg+xml;base64,{}"></div>
"""


def require_plotting() -> None:
    """Fail now, not after a long evaluation, if a report could not be drawn."""
    if find_spec("matplotlib") is None:
        raise ResourceError(
            'A report needs Matplotlib. In your clone of recsql, run: pip install ".[plot]"'
        )


def write_report(
    path: str | PathLike[str], evaluations: Sequence[Evaluation], ratings: Dataset
) -> None:
    """Write the page for the `evaluations` of one run on these `ratings`."""
    require_plotting()
    page = Template(files(__package__).joinpath("report.html").read_text(encoding="utf-8"))
    charts = _charts(evaluations, ratings)
    html = page.substitute(
        charts,
        weeks=_WEEKS.format(charts["weeks"]) if "weeks" in charts else "",
        examples=_examples(evaluations, ratings),
        verdict=_verdict(evaluations),
        data=_data(ratings),
        method=_method(evaluations[0]),
        tables="\n".join(_table(title, keys, evaluations) for title, keys in _TABLES.items()),
    )
    try:
        Path(path).write_text(html, encoding="utf-8")
    except OSError as error:
        raise ResourceError(f"Cannot write {path}: {error.strerror}. Give another path.") from error


def _charts(evaluations: Sequence[Evaluation], ratings: Dataset) -> dict[str, str]:
    from recsql.evaluation import plots

    figures = {
        "data_shape": plots.data_shape(ratings),
        "curves": plots.curves(evaluations),
        "trade_off": plots.trade_off(evaluations),
    }
    if evaluations[0].weeks:
        figures["weeks"] = plots.week_by_week(evaluations)
    with warnings.catch_warnings():  # a name that the font lacks is still whole in the tables
        warnings.filterwarnings("ignore", "Glyph .* missing")
        return {name: b64encode(plots.as_svg(figure)).decode() for name, figure in figures.items()}


def _verdict(evaluations: Sequence[Evaluation]) -> str:
    sentences = []
    claims = {"ndcg": "makes the best lists (nDCG", "rmse": "predicts ratings best (RMSE"}
    for key, claim in claims.items():
        best = _best(evaluations, key)
        for result in evaluations:
            if best is not None and getattr(result, key) == best:
                sentences.append(f"<b>{escape(result.model)}</b> {claim} {best:.4f}).")
                break
    return " ".join(sentences)


def _examples(evaluations: Sequence[Evaluation], ratings: Dataset) -> str:
    def box(heading: str, items: Sequence[int], hits: Collection[int] = (), kind: str = "") -> str:
        entries = []
        for item in items[:_SHOWN]:
            id_ = ratings.item_id(item)
            title = escape(ratings.titles.get(id_) or id_)
            entries.append(f"<li><b>{title}</b></li>" if item in hits else f"<li>{title}</li>")
        more = f"<small>and {len(items) - _SHOWN:,} more</small>" if len(items) > _SHOWN else ""
        body = f"<ol>{''.join(entries)}</ol>{more}" if items else "<small>no list</small>"
        return f'<section class="{kind}"><h4>{escape(heading)}</h4>{body}</section>'

    parts = []
    for n, (user, history, relevant, _) in enumerate(evaluations[0].examples):
        boxes = [
            box("Had, latest first", history, kind="own"),
            box("Relevant", relevant, kind="own"),
        ]
        boxes += [box(one.model, one.examples[n].listed, relevant) for one in evaluations]
        heading = f"<h3>User {escape(ratings.user_id(user))}</h3>"
        parts.append(f'{heading}\n<div class="lists">{"".join(boxes)}</div>')
    return "\n".join(parts) or "<p>No user has both a history and a relevant item.</p>"


def _data(ratings: Dataset) -> str:
    users, items = np.count_nonzero(ratings.user_counts), np.count_nonzero(ratings.item_counts)
    return (
        f"{len(ratings):,} ratings from {ratings.values.min():g} to {ratings.values.max():g}, by "
        f"{users:,} users of {items:,} items: {len(ratings) / users / items:.3%} of all the pairs."
    )


def _method(result: Evaluation) -> str:
    figures = "Figures come from one split"
    if result.folds > 1:
        figures = f"Figures are means over {result.folds} folds, ± their standard deviation"
    relevant = "at all" if result.liked == "any" else f"{result.liked:g} or more"
    cold = f", of whom {result.cold_users:,} have no training rating and so no list"
    return (
        f"Tested on {escape(result.split)}. "
        f"{figures}. Lists hold {result.k} items. A test item is relevant if the user rated it "
        f"{relevant}. Lists are judged for the {result.users:,} users who have one"
        f"{cold if result.cold_users else ''}."
    )


def _best(evaluations: Sequence[Evaluation], key: str) -> float | None:
    """The winning value, if the models differ."""
    values = {getattr(result, key) for result in evaluations} - {None}
    return (min if key in _LOWER_IS_BETTER else max)(values) if len(values) > 1 else None


def _table(title: str, keys: Sequence[str], evaluations: Sequence[Evaluation]) -> str:
    head = "".join(f"<th>{key}</th>" for key in ("model", *keys))
    rows = "\n".join(
        f"<tr><th>{escape(result.model)}</th>"
        + "".join(_cell(result, key, _best(evaluations, key)) for key in keys)
        + "</tr>"
        for result in evaluations
    )
    meanings = "\n".join(f"<dt>{key}</dt><dd>{escape(_MEANINGS[key])}</dd>" for key in keys)
    return (
        f'<h3>{title}</h3>\n<div class="scroll"><table>\n<thead><tr>{head}</tr></thead>\n'
        f"<tbody>\n{rows}\n</tbody></table></div>\n<dl>\n{meanings}\n</dl>"
    )


def _cell(result: Evaluation, key: str, best: float | None) -> str:
    value = getattr(result, key)
    if value is None:
        return "<td>–</td>"
    layout = ",.0f" if key in _COUNTS else ".4f"
    figure = f"<b>{value:{layout}}</b>" if value == best else f"{value:{layout}}"
    spread = f" <small>±{result.spread[key]:{layout}}</small>" if key in result.spread else ""
    return f"<td>{figure}{spread}</td>"
