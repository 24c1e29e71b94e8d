"""Content similarity of items, from their tags and the words of their titles."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import count, pairwise

import numpy as np
from scipy.sparse import csr_array

from recsql.core.ratings import Indices

_IGNORED_MARKS = re.compile("[\u0300-\u036f'’]")  # accents and apostrophes
# Thai, Lao, Burmese, Khmer, kana and Chinese characters, which are written without spaces.
_SCRIPTS_WITHOUT_SPACES = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]+"
)
_END_OF_TITLE = "."  # marks the end of a title; it cannot be a word, as punctuation is removed


class Descriptions:
    """A unit-length TF-IDF vector for each item. An item with no tags or title has a zero vector.

    The terms are the item's tags and title words, each counted once. A term's weight is
    1 + log(N / n), where n items have the term and N items have any term. A tag and a title word
    are different terms, even if they are spelled the same.
    """

    def __init__(self, titles: Sequence[str | None], item_tags: Indices) -> None:
        """`titles` is indexed by item number. `item_tags` has rows of (item, tag)."""
        tagged, tags = item_tags.T
        titled, words = _tokenize(titles)
        items = np.concatenate([tagged, titled])
        terms = np.concatenate([tags, words + tags.max(initial=0) + 1])
        shape = (len(titles), int(terms.max(initial=0)) + 1)
        self.vectors = vectors = csr_array((np.ones(len(items)), (items, terms)), shape=shape)
        vectors.sum_duplicates()  # SciPy 1.13.0 does not do so in the constructor
        sizes = np.diff(vectors.indptr)
        item_frequency = np.bincount(vectors.indices)[vectors.indices]
        vectors.data = 1 + np.log(np.count_nonzero(sizes) / item_frequency)
        vectors.data /= np.repeat(np.sqrt(vectors.power(2).sum(axis=1)), sizes)

    def towards(self, targets: Indices) -> Callable[[Indices], csr_array]:
        """A function that takes source items and returns their squared cosines with `targets`.

        Its result is a sources x targets matrix, with no entry for items that share no term.
        """
        by_term = self.vectors[targets].T.tocsr()

        def similarities(sources: Indices) -> csr_array:
            cosines = self.vectors[sources] @ by_term
            cosines.data **= 2  # `power` would sort each row first
            return cosines

        return similarities


def _tokenize(titles: Sequence[str | None]) -> tuple[Indices, Indices]:
    """Split titles into words. Returns the item number and the word's id for each occurrence.

    The titles are joined into one string, which is several times faster than handling each alone.
    """
    text = "".join(f"{(title or '').replace(chr(10), ' ')}\n" for title in titles)
    text = _IGNORED_MARKS.sub("", unicodedata.normalize("NFKD", text).casefold())
    # Unlike \w, these categories include the vowel signs of Indian scripts.
    separators = [char for char in set(text) - {"\n"} if unicodedata.category(char)[0] not in "LMN"]
    text = re.sub(f"[{re.escape(_END_OF_TITLE + ''.join(separators))}]", " ", text)
    text = _SCRIPTS_WITHOUT_SPACES.sub(_bigrams, text).replace("\n", f" {_END_OF_TITLE} ")
    word_ids = defaultdict(count(1).__next__, {_END_OF_TITLE: 0})
    words = np.fromiter(map(word_ids.__getitem__, text.split()), np.int32)
    return np.cumsum(words == 0, dtype=np.int32)[words > 0], words[words > 0]


def _bigrams(run: re.Match[str]) -> str:
    """Split text in a script without spaces into character bigrams, which serve as its words."""
    return f" {' '.join(map(''.join, pairwise(run[0]))) or run[0]} "
