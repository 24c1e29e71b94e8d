"""An algorithm's settings: their types and ranges, and how they read from and print as text.

A setting is a dataclass field. Its annotation is all that is needed to parse and check it: `int`,
`float`, `bool`, a `Literal`, any of them `| None`, `tuple[float, ...]` or `tuple[Algorithm, ...]`.
Numbers take their range from `Annotated[..., Bounds(...)]`.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import Field, dataclass, fields
from functools import cache
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    ClassVar,
    Literal,
    Protocol,
    get_args,
    get_origin,
    get_type_hints,
)

from recsql.errors import InputError
from recsql.messages.progress import Progress, silent

if TYPE_CHECKING:
    from recsql.core.dataset import Dataset
    from recsql.core.shapes import Model


class Algorithm(Protocol):
    """A frozen dataclass of settings that can train a model."""

    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]

    def fit(self, ratings: Dataset, seed: int = 0, progress: Progress = silent) -> Model: ...


@dataclass(frozen=True)
class Bounds:
    """The range of a numeric setting. With `strict`, `low` itself is out of range."""

    low: float = -math.inf
    high: float = math.inf
    strict: bool = False

    def __contains__(self, number: float) -> bool:
        above = number > self.low if self.strict else number >= self.low
        return above and number <= self.high and math.isfinite(number)

    def __str__(self) -> str:
        limits = []
        if self.low > -math.inf:
            limits.append(f"{'above' if self.strict else 'at least'} {self.low:,.10g}")
        if self.high < math.inf:
            limits.append(f"at most {self.high:,.10g}")
        return " and ".join(limits)


Count = Annotated[int, Bounds(1, 1_000_000)]
Days = Annotated[float, Bounds(0.001, 100_000)]
NonNegative = Annotated[float, Bounds(0)]
Positive = Annotated[float, Bounds(0, strict=True)]
Share = Annotated[float, Bounds(0, 1)]

_BOOLEANS = {"true": True, "yes": True, "on": True, "1": True}
_BOOLEANS |= {"false": False, "no": False, "off": False, "0": False}


@dataclass(frozen=True)
class _Kind:
    """What a setting accepts: in words, and as a parser that raises ValueError on the rest."""

    words: str
    parse: Callable[[Any], object]


def parse_settings(
    name: str,
    algorithm: type[Algorithm],
    given: Mapping[str, object],
    member: Callable[[Any], Algorithm],
) -> dict[str, object]:
    """The given settings as typed values. `member` reads one algorithm in a tuple of them."""
    kinds = {key: _kind(hint, member) for key, hint in _hints(algorithm).items()}
    valid = "; ".join(f"{key} ({kind.words})" for key, kind in kinds.items())
    remedy = f"Its settings are: {valid}." if kinds else "It takes no settings."
    parsed = {}
    for spelling, value in given.items():
        key = spelling.replace("-", "_")
        if key not in kinds:
            raise InputError(f"{name} has no setting {spelling!r}. {remedy}")
        try:
            parsed[key] = kinds[key].parse(value)
        except (ValueError, OverflowError):
            raise InputError(f"{name} cannot take {key}={value!r}. {remedy}") from None
    return parsed


def settings_of(algorithm: Algorithm | type[Algorithm]) -> list[Field[Any]]:
    """Its own settings, then those that it shares with others, which are keywords only."""
    return sorted(fields(algorithm), key=lambda field: bool(field.kw_only))


def as_text(value: object) -> str:
    """A single value, spelled so that it parses back to itself."""
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0").replace("e+", "e")
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


def split_outside_brackets(text: str, separators: str) -> list[str]:
    """`a(b,c),d` split on commas is `a(b,c)` and `d`."""
    parts, depth = [""], 0
    for character in text:
        depth += (character == "(") - (character == ")")
        if depth == 0 and character in separators:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts if part.strip()]


@cache
def _hints(algorithm: type[Algorithm]) -> dict[str, Any]:
    hints = get_type_hints(algorithm, include_extras=True)
    return {field.name: hints[field.name] for field in settings_of(algorithm)}


def _kind(hint: Any, member: Callable[[Any], Algorithm]) -> _Kind:
    origin, arguments = get_origin(hint), get_args(hint)
    if hint is Algorithm:
        return _Kind("a model", member)
    if hint is bool:
        return _choice(_BOOLEANS, "true or false")
    if origin is Literal:
        choices = {as_text(choice): choice for choice in arguments}
        return _choice(choices, " or ".join(choices))
    if origin is tuple:
        return _several(_kind(arguments[0], member))
    if origin is Annotated:
        return _number(*arguments)
    if type(None) in arguments:
        return _optional(_kind(arguments[0], member))
    return _number(hint, Bounds())


def _choice(choices: Mapping[str, object], words: str) -> _Kind:
    def parse(value: object) -> object:
        text = as_text(value).strip().lower()
        if text not in choices:
            raise ValueError(text)
        return choices[text]

    return _Kind(words, parse)


def _number(convert: type[int] | type[float], bounds: Bounds) -> _Kind:
    def parse(value: object) -> float:
        number = convert(as_text(value))  # through text, so that 2.5 and True are no integers
        if number not in bounds:
            raise ValueError(number)
        return number

    noun = "a whole number" if convert is int else "a number"
    return _Kind(f"{noun}, {bounds}".removesuffix(", "), parse)


def _optional(kind: _Kind) -> _Kind:
    def parse(value: object) -> object:
        return None if as_text(value).strip().lower() == "none" else kind.parse(value)

    return _Kind(f"{kind.words}, or none", parse)


def _several(kind: _Kind) -> _Kind:
    def parse(value: object) -> tuple[object, ...]:
        if isinstance(value, str):
            value = split_outside_brackets(value, "+,")
        return tuple(map(kind.parse, value if isinstance(value, Iterable) else [value]))

    return _Kind(f"a list joined by +, each {kind.words}", parse)
