import sys
from base64 import b64decode
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

from recsql.algorithms import build
from recsql.errors import ResourceError
from recsql.evaluation import METRICS, evaluate, plots
from recsql.evaluation.report import require_plotting, write_report
from tests.datasets import DATASETS, as_ratings, from_log, orders

NAMES = ["<script>alert(1)</script>", r"$\frac$ and $x$", "_hidden --> 模型"]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.texts = set(), [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, text):
        self.texts.append(text)


def results(data="stars", **options):
    ratings = as_ratings(DATASETS[data])
    algorithms = dict(zip(NAMES, map(build, ["item-knn", "bias", "popular"]), strict=True))
    return evaluate(algorithms, ratings, **options), ratings


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    path, (evaluations, ratings) = tmp_path_factory.mktemp("report") / "r.html", results()
    write_report(path, evaluations, ratings)
    return Page(path), evaluations


def test_the_page_holds_its_own_charts_and_links_to_nothing(report):
    page, _ = report
    assert len(page.links) == 3
    for link in page.links:
        assert link.startswith("data:image/svg+xml;base64,")
        assert ElementTree.fromstring(b64decode(link.partition(",")[2])).tag.endswith("svg")


def test_every_metric_is_shown_with_its_spread_and_meaning(report):
    page, evaluations = report
    assert {*METRICS, *METRICS.values()} <= set(page.texts)
    for result in evaluations:
        assert {f"{result.ndcg:.4f}", f"±{result.spread['ndcg']:.4f}"} <= {
            *map(str.strip, page.texts)
        }


def test_the_verdict_names_the_lowest_error(report):
    page, (knn, bias, _) = report
    assert knn.rmse < bias.rmse
    claim = page.texts.index(f" predicts ratings best (RMSE {knn.rmse:.4f}).")
    assert page.texts[claim - 1] == knn.model


def test_model_names_stay_text(report):
    page, evaluations = report
    assert "script" not in page.tags
    assert set(NAMES) <= set(page.texts)
    labels = plots.curves(evaluations).legends[0].get_texts()
    assert [(label.get_text(), label.get_parse_math()) for label in labels] == [
        (name, False) for name in NAMES
    ]


@pytest.mark.parametrize(
    ("data", "options"),
    [("like-only", {"k": 1}), ("play-counts", {"liked": "any"}), ("signed", {"liked": 99})],
)
def test_other_scales_and_undefined_metrics_make_a_page(tmp_path, data, options):
    write_report(tmp_path / "r.html", *results(data, holdout=0.3, **options))
    assert "–" in Page(tmp_path / "r.html").texts


def test_a_split_by_date_adds_the_weeks_and_titles_stay_text(tmp_path):
    ids = [str(n) for n in range(16)]
    log = replace(from_log(orders()), item_ids=ids, titles={id_: f"<i>{id_}" for id_ in ids})
    found = evaluate({"ease": build("ease")}, log, by_time=True)
    write_report(tmp_path / "r.html", found, log)
    page = Page(tmp_path / "r.html")
    assert len(page.links) == 4 and "i" not in page.tags
    assert {f"<i>{item}" for item in found[0].examples[0].listed} <= set(page.texts)


def test_a_path_that_cannot_be_written_is_an_error(tmp_path):
    with pytest.raises(ResourceError, match="Cannot write"):
        write_report(tmp_path / "missing" / "r.html", *results(holdout=0.3))


def test_without_matplotlib_the_error_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ResourceError, match=r'pip install "\.\[plot\]"'):
        require_plotting()
