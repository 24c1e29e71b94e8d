"""The stages of the pipeline, on rankings that are written out."""

from hypothesis import given
from hypothesis import strategies as st

from recsql.pipeline import Batch, Options, Reserved, run
from recsql.serving.rankings import OneAtATime

TAGS = {item: {"vowel" if item in "aeiou" else "consonant"} for item in "abcdefghij"}
ITEMS = st.lists(st.sampled_from("abcdefghijkl"), unique=True)


def ranking(items):
    return OneAtATime("", lambda position, n: [(item, 1.0, None, 0) for item in items][:n])


def listed(batch, **options):
    (page,) = run(batch, Options(**options))
    return "".join(entry[0] for entry, _, _ in page.picks)


def test_rules_hold_across_the_model_and_its_fillers():
    batch = Batch(
        ["me"], ranking("abc"), [ranking("cdefi")], barred={"me": "b"}, tags_of=lambda _: TAGS
    )
    assert listed(batch) == "acdefi"
    assert listed(batch, exclude={"a"}, only=set("acei")) == "cei"
    assert listed(batch, max_per_tag=2) == "acde"


def test_reserved_places_go_back_to_the_model_when_their_ranking_runs_out():
    every_other = Reserved(ranking("xa"), lambda place: place % 2 == 1)
    assert listed(Batch([None], ranking("abcd"), reserved=[every_other])) == "axbcd"


def test_a_stand_in_replaces_only_an_empty_list():
    batch = Batch([None], ranking("a"), stand_ins=[ranking(""), ranking("bc"), ranking("d")])
    assert (listed(batch), listed(batch, exclude={"a"})) == ("a", "bc")


@given(ITEMS, ITEMS, ITEMS, st.integers(1, 4), st.none() | st.integers(1, 3))
def test_pages_join_into_the_whole_list(first, second, exclude, n, max_per_tag):
    batch = Batch([None], ranking(first), [ranking(second)], tags_of=lambda _: TAGS)
    rules = {"exclude": exclude, "max_per_tag": max_per_tag}
    pages = [listed(batch, n=n, offset=offset, **rules) for offset in range(0, 12, n)]
    assert "".join(pages) == listed(batch, n=99, **rules)
