"""What columns are usually called."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

Role = Literal["user", "item", "rating", "time", "title", "tags", "year"]

_USERS = "user customer reviewer member visitor client person reader listener rater account buyer"
_ITEMS = "item movie film book product artist song track album game anime article video business"
_MORE_ITEMS = "joke recipe restaurant place beer wine show course app content listing"


def _ids(nouns: str) -> str:
    return f"({nouns.replace(' ', '|')})(id|key|no|number|code|uuid|idx|index)"


def _bare(nouns: str) -> str:
    return f"({nouns.replace(' ', '|')})s?"


# For each role, patterns from the best fit to the worst. They are matched against a name in lower
# case with everything but letters and digits taken out.
_PATTERNS: dict[Role, list[str]] = {
    "user": [
        _ids(_USERS),
        f"{_bare(_USERS)}|uid|custid",
        f"{_bare(_USERS)}(name|email)|{_ids('profile player shopper student viewer')}",
        f"{_bare('profile player shopper student viewer')}|email|authorid|sessionid",
    ],
    "item": [
        _ids(f"{_ITEMS} {_MORE_ITEMS}"),
        f"{_bare(_ITEMS)}|iid|isbn|asin|sku|stockcode",
        f"{_bare(_MORE_ITEMS)}|isbn1[03]|parentasin|imdbid|t?const",
        f"{_bare(f'{_ITEMS} {_MORE_ITEMS}')}(name|title)|title",
    ],
    "rating": [
        "(your|my|user)(rating|score|stars)",
        "ratings?|stars?|overall|score",
        ".*(rating|stars|score)(value|outof.*|[0-9]+(to[0-9]+)?)?|rate|grade|reviewoverall",
        "weight|plays?|(play|listen|view|click)count|listens|count|value|preference|vote|liked?",
    ],
    "time": [
        "ratedat|(unix|epoch).*|timestamp(ms|utc)?|(date|time)rated|(rating|rated)(date|time|on)",
        "time|date|datetime|ts|(review|event|order|purchase)(date|time)|(created|reviewed)(at|on)?",
        ".*timestamp|updated(at)?|date(added|read|updated)|(watched|invoice)date|day|when",
    ],
    "title": [
        f"({_bare(f'{_ITEMS} {_MORE_ITEMS}')})?title",
        f"({_bare(f'{_ITEMS} {_MORE_ITEMS}')})?name|(primary|original)title",
    ],
    "tags": ["genres?|tags?|categor(y|ies)|keywords?|labels?|tag(name|value)"],
    "year": ["(release)?year|yearpublished|yearofpublication"],
}
ITEM_ID = len(_PATTERNS["item"])  # the fit of a name such as "movie_id"
_SUMMARY = re.compile("average|avg|mean|imdb|total|^num|content|age(rating)|helpful|mpaa")
_ROW_NUMBER = re.compile(r"|unnamed\d*|index(level\d)?|idx|row(id|no|num|number)?|no|nr|level0")
_NEVER_A_RATING = re.compile(
    ".*(id|price|cost|amount|total|year|age|zip|code|number|phone|time|date|month|hour)|(avg|average).*"
)


@lru_cache(maxsize=1024)
def plain(name: str) -> str:
    """A name without case, spaces or punctuation: "User-ID" is "userid"."""
    # RecBole's files add a type to each name.
    return re.sub(r":(token|float)(_seq)?$|[\W_]", "", name.casefold())


@lru_cache(maxsize=4096)
def fit(name: str, role: Role) -> int:
    """How well a column's name suits a role: 0 if not at all, and more for better."""
    key = plain(name)
    if role == "rating" and _SUMMARY.search(key):
        return 0
    patterns = _PATTERNS[role]
    fits = (len(patterns) - n for n, pattern in enumerate(patterns) if re.fullmatch(pattern, key))
    return next(fits, 0)


def is_known(cell: object) -> bool:
    """Whether a cell is the usual name of some column."""
    if not isinstance(cell, str) or len(cell) > 40 or not plain(cell)[:1].isalpha():
        return False
    return plain(cell) == "id" or any(fit(cell, role) for role in _PATTERNS)


def names_columns(cells: Sequence[object]) -> bool:
    """Whether a row holds at least two usual column names."""
    return sum(map(is_known, cells[:50])) >= 2


def is_row_number(name: str) -> bool:
    """Whether this is what a data frame or a spreadsheet calls its row numbers."""
    return bool(_ROW_NUMBER.fullmatch(plain(name)))


def could_be_rating(name: str) -> bool:
    """Whether numbers under an unfamiliar name might be ratings."""
    return not _NEVER_A_RATING.fullmatch(plain(name))
