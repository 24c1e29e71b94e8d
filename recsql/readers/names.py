"""What columns are usually called."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

Role = Literal[
    "user", "item", "rating", "time", "title", "tags", "year", "kind", "amount", "basket", "id"
]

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
        f"{_bare('profile player shopper student viewer')}|email|authorid",
        "(user)?pseudoid|distinctid|amplitudeid|fullvisitorid|billingemail|emailbilling",
        "anonymousid|deviceid|cookieid",
        "(user|ga)?session(id|key)?|visitid",
    ],
    "item": [
        _ids(f"{_ITEMS} {_MORE_ITEMS}"),
        "(lineitem|item|product|variant)?sku|stockcode|spotifytrackuri",
        f"{_bare(_ITEMS)}|iid|isbn|asin",
        f"{_bare(_MORE_ITEMS)}|isbn1[03]|parentasin|imdbid|t?const|trackuri|variantid",
        f"{_bare(f'{_ITEMS} {_MORE_ITEMS}')}(name|title)|title|lineitemname",
    ],
    "rating": [
        "(your|my|user)(rating|score|stars)",
        "ratings?|stars?|overall|score",
        ".*(rating|stars|score)(value|outof.*|[0-9]+(to[0-9]+)?)?|rate|grade|reviewoverall",
        "weight|plays?|(play|listen|view|click)count|listens|count|value|preference|vote|liked?",
    ],
    "time": [
        "(rat|act)edat|(unix|epoch).*|(event)?timestamp(ms|utc)?|(date|time)rated|(rating|rated)(date|time|on)",
        "time|date|datetime|ts|(review|event|order|purchase)(date|time)|(created|reviewed)(at|on)?",
        ".*timestamp|updated(at)?|date(added|read|updated)|(watched|invoice|transaction)date|day|when|(played|occurred|ordered)at|uts|endtime",
    ],
    "title": [
        f"({_bare(f'{_ITEMS} {_MORE_ITEMS}')})?title",
        f"({_bare(f'{_ITEMS} {_MORE_ITEMS}')})?name|(primary|original)title|lineitemname",
    ],
    "kind": [
        "kind|(event|action|interaction|behaviou?r|activity)(type|name|kind)",
        "event|(event)?action|interaction|behaviou?r|activity",
    ],
    "amount": [
        "(lineitem|item|product|order|net)?(quantity|qty)(ordered|sold|purchased)?|units(sold)?",
        "weight|(play|listen|view|click|event|purchase)?count|plays?|listens|views|clicks",
    ],
    "basket": [
        "(order|invoice|basket|transaction)id",
        "(order|invoice|basket|transaction|receipt)(id|no|nr|num|number|code|key|ref|name)",
        "order|invoice|basket|transaction|receipt|(cart|checkout|purchase|increment)id",
    ],
    "tags": ["genres?|tags?|categor(y|ies)|keywords?|labels?|tag(name|value)"],
    "year": ["(release)?year|yearpublished|yearofpublication"],
}
ITEM_ID = len(_PATTERNS["item"])  # the fit of a name such as "movie_id"
_OF_LOGS = ("kind", "amount", "basket")  # elsewhere, an "event" or an "activity" may be the item
QUANTITY = len(_PATTERNS["amount"])
# The kinds that have a weight in a new file. Here they only show which column holds kinds.
_KIND = re.compile(
    "(un|dis)?(like|favou?rite|wishlist|save|cart)d?|likes|love|fav|wish(listed)?|bookmark|basket"
    "|(up|down)(vote)?|thumbs(up|down)|negative|(product|page)?(view|click)(s|ed)?|pv|detail|tap"
    "|(view|select)(item|product)|(play|listen|watch|stream)(s|ed)?|read|purchase[sd]?|buy|bought"
    "|order(ed|completed|refunded)?|sale|sold|transaction|seen|skip(ped)?|cancell?(ed)?"
    "|(dismiss|return|refund)(ed)?|cart(add|remove)|product(added|removed)"
    "|(product)?(add(ed)?(to)?|removed?from)(cart|basket|bag|wishlist)"
)
_SUMMARY = re.compile("average|avg|mean|imdb|total|^num|content|age(rating)|helpful|mpaa")
_ROW_NUMBER = re.compile(r"|unnamed\d*|index(level\d)?|idx|row(id|no|num|number)?|no|nr|level0")
_NEVER_A_RATING = re.compile(
    ".*(id|price|cost|amount|total|year|age|zip|code|number|phone|time|date|month|hour)|(avg|average).*"
)


@lru_cache(maxsize=1024)
def plain(name: str) -> str:
    """A name without case, spaces or punctuation: "User-ID" is "userid"."""
    # RecBole's files add a type to each name, and analytics tools nest what an event is about.
    nesting = r"^((event_?)?properties|ecommerce|items)\.|^master_metadata_"
    return re.sub(rf"{nesting}|:(token|float)(_seq)?$|[\W_]", "", name.casefold())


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
    return plain(cell) == "id" or any(fit(cell, role) for role in _PATTERNS if role not in _OF_LOGS)


def names_columns(cells: Sequence[object]) -> bool:
    """Whether a row holds at least two usual column names."""
    return sum(map(is_known, cells[:50])) >= 2


def is_kind(cell: object) -> bool:
    """Whether a cell is a familiar kind of event."""
    return isinstance(cell, str) and bool(_KIND.fullmatch(plain(cell)))


def noun(name: str) -> str:
    """The sort of item that a name speaks of, if it is more exact than "item" or "product"."""
    found = re.findall(f"{_ITEMS} {_MORE_ITEMS}".replace(" ", "|"), plain(name))
    return next((word for word in reversed(found) if word not in ("item", "product")), "")


def is_row_number(name: str) -> bool:
    """Whether this is what a data frame or a spreadsheet calls its row numbers."""
    return bool(_ROW_NUMBER.fullmatch(plain(name)))


def could_be_rating(name: str) -> bool:
    """Whether numbers under an unfamiliar name might be ratings."""
    return not _NEVER_A_RATING.fullmatch(plain(name))
