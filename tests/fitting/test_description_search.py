import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recsql.fitting.description_search import DescriptionSearch
from recsql.fitting.descriptions import Descriptions

TITLES = st.lists(st.lists(st.sampled_from("aaaabbbccdefg"), max_size=4).map(" ".join), min_size=1)


@given(TITLES, st.integers(1, 4), st.data())
def test_it_finds_what_comparing_every_item_pair_does(titles, n, data):
    every = np.arange(len(titles), dtype=np.int32)
    targets = data.draw(st.permutations(every.tolist()))[data.draw(st.integers(0, 2)) :]
    vectors = Descriptions(titles, np.empty((0, 2), np.int32)).vectors
    likeness = ((vectors.toarray() @ vectors.toarray().T) ** 2).round(9)
    found = DescriptionSearch(vectors).nearest(every, n, np.array(targets, np.int32))
    for source, (others, scores) in enumerate(found):
        alike = [other for other in targets if other != source and likeness[source, other]]
        assert others == sorted(alike, key=(-likeness[source]).item)[:n]
        assert scores == pytest.approx(likeness[source, others].tolist())
