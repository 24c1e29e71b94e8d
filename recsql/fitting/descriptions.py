"""How alike items are by their tags and the words of their titles."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import count, pairwise

import numpy as np
from scipy.sparse import csr_array

from recsql.core.ratings import Indices

_UNSPOKEN = re.compile("[\u0300-\u036f'’]")  # accents and apostrophes
# Thai, Lao, Burmese, Khmer, kana and Chinese characters, which are written without spaces.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]+")
_END = "."  # follows each title's words, which hold no punctuation


class Descriptions:
    """A TF-IDF vector of length 1 for each item, or of length 0 if nothing describes it.

    Its terms are the item's tags and title words, each counted once. A term that n of the N
    described items have weighs 1 + log(N / n). A tag is never the same term as a word.
    """

    def __init__(self, titles: Sequence[str | None], item_tags: Indices) -> None:
        """`titles` has a place for every item, by number. `item_tags` has rows of (item, tag)."""
        tagged, tags = item_tags.T
        titled, words = _words(titles)
        items = np.concatenate([tagged, titled])
        terms = np.concatenate([tags, words + tags.max(initial=0) + 1])
        shape = (len(titles), int(terms.max(initial=0)) + 1)
        self.vectors = vectors = csr_array((np.ones(len(items)), (items, terms)), shape=shape)
        vectors.sum_duplicates()  # SciPy 1.13.0 leaves them
        sizes = np.diff(vectors.indptr)
        holders = np.bincount(vectors.indices)[vectors.indices]
        vectors.data = 1 + np.log(np.count_nonzero(sizes) / holders)
        vectors.data /= np.repeat(np.sqrt(vectors.power(2).sum(axis=1)), sizes)

    def towards(self, targets: Indices) -> Callable[[Indices], csr_array]:
        """Gives the squared cosines, sources x targets. Items that share no term have no entry."""
        by_term = self.vectors[targets].T.tocsr()

        def likeness(sources: Indices) -> csr_array:
            cosines = self.vectors[sources] @ by_term
            cosines.data **= 2  # `power` would sort each row first
            return cosines

        return likeness


def _words(titles: Sequence[str | None]) -> tuple[Indices, Indices]:
    """The item and the number of each word. One long text is several times quicker than many."""
    text = "".join(f"{(title or '').replace(chr(10), ' ')}\n" for title in titles)
    text = _UNSPOKEN.sub("", unicodedata.normalize("NFKD", text).casefold())
    # Unlike \w, these categories include the vowel signs of Indian scripts.
    breaks = [char for char in set(text) - {"\n"} if unicodedata.category(char)[0] not in "LMN"]
    text = re.sub(f"[{re.escape(_END + ''.join(breaks))}]", " ", text)
    text = _UNSPACED.sub(_in_pairs, text).replace("\n", f" {_END} ")
    numbers = defaultdict(count(1).__next__, {_END: 0})
    words = np.fromiter(map(numbers.__getitem__, text.split()), np.int32)
    return np.cumsum(words == 0, dtype=np.int32)[words > 0], words[words > 0]


def _in_pairs(run: re.Match[str]) -> str:
    """Overlapping pairs of characters stand in for words that no space marks."""
    return f" {' '.join(map(''.join, pairwise(run[0]))) or run[0]} "
