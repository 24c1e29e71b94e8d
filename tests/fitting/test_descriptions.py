import subprocess
import sys
from math import log

import numpy as np
import pytest

from recsql.fitting.descriptions import Descriptions


def likeness(titles, tags=()):
    every = np.arange(len(titles))
    described = Descriptions(titles, np.array(tags, np.int32).reshape(-1, 2))
    return described.towards(every)(every).toarray()


def test_likeness_is_the_squared_cosine_of_tf_idf_vectors():
    # Of three described items, two have "tea" and two the tag; "green" and "pot" occur once.
    twice, once = (1 + log(3 / 2)) ** 2, (1 + log(3)) ** 2
    word = twice**2 / ((twice + once) * (2 * twice + once))
    tag = twice / (2 * twice + once)
    expected = [[1, word, 0, 0], [word, 1, tag, 0], [0, tag, 1, 0], [0, 0, 0, 0]]
    found = likeness(["Green tea", "Tea, tea pot", None, "?!"], [(1, 0), (2, 0)])
    np.testing.assert_allclose(found, expected)


def test_rows_and_columns_follow_the_order_asked_for():
    described = Descriptions(["a", "b", "a"], np.empty((0, 2), np.int32))
    against = described.towards(np.array([1, 0]))
    assert against(np.array([2, 1, 2])).toarray().tolist() == [[0, 1], [1, 0], [0, 1]]
    assert against(np.empty(0, np.int32)).shape == (0, 2)


@pytest.mark.parametrize(
    "titles",
    [
        ("Café SOCIÉTÉ", "societe, cafe"),
        ("Ocean's 11", "oceans_11"),
        ("Зелёный ЧАЙ", "чай (зеленый)"),
        ("two\nlines", "lines two"),
        ("[a-b]^\\", "a b"),
        ("हरी चाय", "चाय हरी"),
        ("绿茶叶", "茶叶、绿茶"),
        ("ＵＳＢ线", "usb 线"),
    ],
)
def test_titles_with_the_same_words_are_alike_in_any_script(titles):
    np.testing.assert_allclose(likeness(titles), np.ones((2, 2)))


@pytest.mark.parametrize("titles", [("चाय", "चोय"), ("tea", "teapot"), ("绿茶", "茶绿")])
def test_words_that_differ_share_nothing(titles):
    np.testing.assert_allclose(likeness(titles), np.eye(2))


def test_a_catalogue_may_be_empty_or_undescribed():
    assert likeness([]).shape == (0, 0)
    assert not likeness([None, ""]).any()


def test_it_loads_without_the_compiler():
    code = "import sys, recsql.fitting.descriptions; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
