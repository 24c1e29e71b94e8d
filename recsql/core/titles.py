"""Finding items by their titles, as people type them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from difflib import get_close_matches
from enum import Enum, auto
from functools import cached_property

_YEAR = re.compile(r"\s*\((\d{4})(?:[-–]\d{0,4})?\)\s*$")
_TRAILING_ARTICLE = re.compile(r"^(.+?), (the|an?|l[aeo]s?|el|il|der|die|das)( \(.*)?$")
_OTHER_TITLES = re.compile(r" \(.*\)$")
_MARKS = re.compile("[\u0300-\u036f'’]")  # accents and apostrophes
_PUNCTUATION = re.compile(r"[-–—:;,.!?\"]")
_SUGGESTIONS = 5


class Form(Enum):
    """What a name looks like, which helps to tell an id from a title."""

    NUMBER = auto()  # 300, 978-0
    CODE = auto()  # B00X4WHP5E
    WORD = auto()  # heat, paper-boats
    WORDS = auto()  # Paper Boats 2


def form_of(name: str) -> Form:
    if len(name.split()) > 1:
        return Form.WORDS
    if not any(map(str.isalpha, name)):
        return Form.NUMBER
    return Form.CODE if any(map(str.isdigit, name)) else Form.WORD


def year_of(title: str) -> str | None:
    """The year in brackets that ends a title."""
    match = _YEAR.search(title)
    return match[1] if match else None


class TitleIndex:
    """An index of the catalogue's titles."""

    def __init__(self, titles: Mapping[str, str]) -> None:
        self.titles = titles
        self.by_title: dict[str, list[str]] = defaultdict(list)
        for item, title in titles.items():
            self.by_title[title].append(item)

    @cached_property
    def by_key(self) -> dict[str, list[str]]:
        """Items by their normalized titles; "Seven (a.k.a. Se7en)" is also under "seven"."""
        index = defaultdict(list)
        for item, title in self.titles.items():
            key = _key(title)
            for name in {key, _OTHER_TITLES.sub("", key)}:
                index[name].append(item)
        return index

    def find(self, text: str) -> list[str]:
        """The ids of the items with this title.

        If none matches exactly, titles are compared without case, punctuation, year or "The". A
        year in the text then chooses between remakes.
        """
        if text in self.by_title:
            return sorted(self.by_title[text])
        key, year = _key(text), year_of(text)
        items = self.by_key.get(key, [])
        same_year = [item for item in items if year and year_of(self.titles[item]) == year]
        items = same_year or items
        items = [item for item in items if _key(self.titles[item]) == key] or items
        # "Heat" means Heat before it means The Heat.
        return sorted(
            [item for item in items if _plain(self.titles[item]) == _plain(text)] or items
        )

    def containing(self, text: str) -> list[str]:
        """The ids of the titles that hold each word of the text, in the catalogue's order."""
        words = _key(text).split()
        keys = (key for key in self.by_key if all(word in key for word in words))
        return [item for key in keys for item in self.by_key[key]]

    def suggest(self, text: str) -> list[str]:
        """A few titles that contain the text, in the catalogue's order, or are spelled like it."""
        wanted = _key(text)
        containing = [key for key in self.by_key if wanted and wanted in key]
        keys = containing[:_SUGGESTIONS] or get_close_matches(
            wanted, self.by_key, _SUGGESTIONS, 0.7
        )
        found = dict.fromkeys(self.titles[item] for key in keys for item in self.by_key[key])
        return list(found)[:_SUGGESTIONS]


def _plain(title: str) -> str:
    """The title without year, case, accents or punctuation, and any trailing article in front."""
    plain = unicodedata.normalize("NFKD", _YEAR.sub("", title)).casefold()
    plain = _TRAILING_ARTICLE.sub(r"\2 \1\3", " ".join(plain.split()))
    return " ".join(_PUNCTUATION.sub(" ", _MARKS.sub("", plain)).split()) or plain


def _key(title: str) -> str:
    return _plain(title).removeprefix("the ")
