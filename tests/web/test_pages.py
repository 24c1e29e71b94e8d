import html
import re
from html.parser import HTMLParser

import pytest

from recsql.web import limits
from recsql.web.activity import in_periods
from recsql.web.pages import PAGES
from recsql.web.render import link
from tests.oracle import ROOT

NASTY = "<b x='\">&{{7}}/?#%"


class Parsed(HTMLParser):
    def __init__(self, response):
        super().__init__()
        self.tags, self.links, self.pieces = set(), [], []
        self.feed(re.sub("(?s)<style>.*</style>", "", response.text))
        self.text = " ".join(" ".join(self.pieces).split())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if (tag, name) == ("a", "href")]

    def handle_data(self, data):
        self.pieces.append(data)


def shown(http, path, **parameters):
    response = http.get(path, params=parameters or None, headers={"accept": "text/html"})
    assert response.status_code == 200, (path, response.text[-500:])
    return Parsed(response)


def crawl(http, most=12):
    """The pages that links lead to, and at most so many of each kind."""
    seen, waiting = {}, ["/", "/search"]
    for target in waiting:
        kind = target.partition("?")[0]
        if target not in seen and sum(t.partition("?")[0] == kind for t in seen) < most:
            seen[target] = shown(http, target)
            waiting += [each for each in seen[target].links if each.startswith("/")]
    return seen


def test_every_link_leads_somewhere_and_ids_and_titles_stay_text(example, http):
    example.write_ratings({"user_id": NASTY, "item_id": i, "rating": 4} for i in (1, 2, NASTY))
    example.write_items([{"item_id": i, "title": NASTY, "tags": NASTY} for i in (2, NASTY)])
    example.use(example.train("item-knn", name=NASTY).name)
    example.start_experiment(NASTY, "distance", users=10)
    pages = crawl(http)
    assert {target.partition("?")[0] for target in pages} >= PAGES.keys()
    for target in (link("/user", id=NASTY), link("/item", id=NASTY), "/experiment", "/"):
        assert NASTY in pages[target].text
    pages["asked"] = shown(
        http, "/sql", q=f'SELECT title AS "<b>" FROM items -- </textarea>{NASTY}'
    )
    pages["searched"] = shown(http, "/search", q=NASTY)
    pages["missing"] = Parsed(http.get(link("/item", id="<b>"), headers={"accept": "text/html"}))
    assert [t for t, page in pages.items() if not t.startswith("/api") and "b" in page.tags] == []


def test_the_pages_of_an_empty_file_say_what_to_do(empty, app_of):
    empty.write_ratings([])
    pages = crawl(app_of(empty))
    assert "recsql import FILE" in pages["/"].text
    assert "recsql tune --use" in pages["/leaderboard"].text
    assert "recsql experiment start" in pages["/experiment"].text
    empty.rate(1, 3, 4.5)
    empty.log_event(1, 2)
    empty.forget(1, 3)
    assert "recsql weights purchase=5" in shown(app_of(empty), "/").text


def test_the_overview_of_a_shop(empty, app_of):
    empty.import_ratings(ROOT / "examples" / "orders.csv")
    empty.use(empty.train("together").name)
    empty.log_event("cy", "OAT", time="2024-05-28")
    text = shown(app_of(empty), "/").text
    assert "Users 3 Items 3 Totals 6 Events 13" in text
    assert "2024-05-02: 2 2024-05-03: 2 2024-05-04: 0" in text
    assert "Last seen cy" in text
    assert "together stale" in text and "It is 1 rating behind" in text


def test_a_user_is_shown_under_two_models_with_reasons(http):
    text = shown(http, "/user", id=7, b="trending").text
    first = (
        "By distance served # Item Score 1 The Last Orchard (2016) in both because of Paper Boats"
    )
    assert first in text and "By trending" in text and "Salt and Stone (2011) 1" in text


def test_an_item_has_its_neighbors_with_the_evidence(http):
    assert "1 Salt and Stone (2011) 0.400 4" in shown(http, "/item", id=1).text
    assert "does not relate items" in shown(http, "/item", id=1, model="trending").text


def test_search_finds_words_in_any_case_and_order_and_tags_and_ids(example):
    example.write_items([{"item_id": "sku-9", "title": "Ёжик в тумане"}])
    found = {"BOATS pap": ["2"], "ежик": ["sku-9"], "SKU": ["sku-9"], "thriller": ["4"], "%": []}
    assert {text: example.search(text) for text in found} == found
    assert example.search("1")[0] == "1"  # before the years that hold a 1


def test_the_leaderboard_is_that_of_the_last_search(example, http):
    example.tune(trials=2)
    last = example.tune("rating", trials=1).leaderboard
    text = shown(http, "/leaderboard").text
    assert f"{len(last)} trials" in text and "RMSE" in text and f"{last[0].value:.3f}" in text


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("DELETE FROM ratings", "only reads"),
        ("ATTACH '{}' AS other", "only reads"),
        ("VACUUM INTO '{}'", "SQL error"),
        ("SELECT load_extension('{}')", "SQL error"),
        ("SELECT 1; DELETE FROM ratings", "one statement"),
        ("SELECT hex(zeroblob(1e8))", "too big"),
        ("WITH r(n) AS (SELECT 1 UNION ALL SELECT n FROM r) SELECT count(*) FROM r", "over 0.3 s"),
        ("SELECT '\0'", "SQL error"),
    ],
)
def test_sql_changes_nothing_opens_nothing_and_ends(
    example, http, tmp_path, monkeypatch, query, cause
):
    monkeypatch.setattr(limits, "SECONDS", 0.3)
    assert cause in shown(http, "/sql", q=query.format(tmp_path / "other")).text
    assert example.status().ratings == 35 and not (tmp_path / "other").exists()
    assert example.sql("SELECT length(zeroblob(1e6))").rows == [(1e6,)]


def test_sql_shows_the_first_rows_of_an_endless_result_and_links_their_ids(http):
    endless = "WITH r(item_id) AS (SELECT 1 UNION ALL SELECT item_id FROM r) SELECT * FROM r"
    page = shown(http, "/sql", q=endless)
    assert "The first 200 rows" in page.text and page.links.count("/item?id=1") == 200


def test_each_sql_example_finds_rows(http):
    examples = re.findall(r'href="(/sql\?q=[^"]+)"', http.get("/sql").text)
    counts = [re.search(r"(\d+) rows?", shown(http, html.unescape(e)).text)[1] for e in examples]
    assert len(counts) == 4 and "0" not in counts


def test_activity_is_in_the_finest_period_that_fits_and_leaves_out_far_strays():
    # Day 4 is Monday 1970-01-05.
    assert in_periods([(0, 1), (2, 3)]) == (
        "day",
        [("1970-01-01", 1), ("1970-01-02", 0), ("1970-01-03", 3)],
    )
    unit, bars = in_periods([(3, 1), (4, 2), (10, 3), (200, 5)])
    assert (unit, bars[:2], len(bars)) == ("week", [("1969-12-29", 1), ("1970-01-05", 5)], 30)
    assert in_periods([(0, 1), (9000, 5000), (9001, 1), (20000, 1)]).bars == [
        ("1994-08-23", 5000),
        ("1994-08-24", 1),
    ]
