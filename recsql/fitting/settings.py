"""An algorithm's settings: their types and ranges, and how they are parsed and printed.

A setting is a dataclass field. Its annotation is all that is needed to parse and check it: `int`,
`float`, `bool`, a `Literal`, any of them `| None`, `tuple[float, ...]` or `tuple[Algorithm, ...]`.
Numbers take their range from `Annotated[..., Bounds(...)]`.
"""

# A validation library would replace little of this, and would cost users something:
# - msgspec rejects ".5", "yes", "none", "Cosine" and NumPy's numbers, and accepts "inf".
# - pydantic takes 90 ms and 14 MB to load. It rejects "none" and "Cosine", and takes True for 1.
# - pydantic-core alone loads in 14 ms, but has pydantic's rules and reads no annotations.
# With each, the code that lists a model's valid settings in an error would have to stay too.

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
class _SettingType:
    """The values that a setting accepts."""

    description: str  # for error messages, such as "a whole number, at least 1"
    parse: Callable[[Any], object]  # raises ValueError for any other value


def parse_settings(
    name: str,
    algorithm: type[Algorithm],
    given: Mapping[str, object],
    parse_member: Callable[[Any], Algorithm],
) -> dict[str, object]:
    """Convert the `given` settings to the types of the algorithm's fields, and check their ranges.

    `name` is the algorithm's name, for error messages. `parse_member` builds a nested algorithm,
    such as a member of a blend.
    """
    types = {
        key: _setting_type(hint, parse_member) for key, hint in _annotations(algorithm).items()
    }
    valid = "; ".join(f"{key} ({setting.description})" for key, setting in types.items())
    remedy = f"Its settings are: {valid}." if types else "It takes no settings."
    parsed = {}
    for spelling, value in given.items():
        key = spelling.replace("-", "_")
        if key not in types:
            raise InputError(f"{name} has no setting {spelling!r}. {remedy}")
        try:
            parsed[key] = types[key].parse(value)
        except (ValueError, OverflowError):
            raise InputError(f"{name} cannot take {key}={value!r}. {remedy}") from None
    return parsed


def settings_of(algorithm: Algorithm | type[Algorithm]) -> list[Field[Any]]:
    """The algorithm's own settings, then the inherited ones, which are keyword-only fields."""
    return sorted(fields(algorithm), key=lambda field: bool(field.kw_only))


def as_text(value: object) -> str:
    """A setting's value (not a tuple) as text that parses back to the same value."""
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0").replace("e+", "e")
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


def split_outside_brackets(text: str, separators: str) -> list[str]:
    """Split at separators outside parentheses: on commas, `a(b,c),d` gives `a(b,c)` and `d`."""
    parts, depth = [""], 0
    for character in text:
        depth += (character == "(") - (character == ")")
        if depth == 0 and character in separators:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts if part.strip()]


@cache
def _annotations(algorithm: type[Algorithm]) -> dict[str, Any]:
    hints = get_type_hints(algorithm, include_extras=True)
    return {field.name: hints[field.name] for field in settings_of(algorithm)}


def _setting_type(hint: Any, parse_member: Callable[[Any], Algorithm]) -> _SettingType:
    origin, arguments = get_origin(hint), get_args(hint)
    if hint is Algorithm:
        return _SettingType("a model", parse_member)
    if hint is bool:
        return _choice(_BOOLEANS, "true or false")
    if origin is Literal:
        choices = {as_text(choice): choice for choice in arguments}
        return _choice(choices, " or ".join(choices))
    if origin is tuple:
        return _tuple_of(_setting_type(arguments[0], parse_member))
    if origin is Annotated:
        return _number(*arguments)
    if type(None) in arguments:
        return _optional(_setting_type(arguments[0], parse_member))
    return _number(hint, Bounds())


def _choice(choices: Mapping[str, object], description: str) -> _SettingType:
    def parse(value: object) -> object:
        text = as_text(value).strip().lower()
        if text not in choices:
            raise ValueError(text)
        return choices[text]

    return _SettingType(description, parse)


def _number(convert: type[int] | type[float], bounds: Bounds) -> _SettingType:
    def parse(value: object) -> float:
        number = convert(as_text(value))  # via text, so that int rejects 2.5 and True
        if number not in bounds:
            raise ValueError(number)
        return number

    noun = "a whole number" if convert is int else "a number"
    return _SettingType(f"{noun}, {bounds}".removesuffix(", "), parse)


def _optional(setting: _SettingType) -> _SettingType:
    def parse(value: object) -> object:
        return None if as_text(value).strip().lower() == "none" else setting.parse(value)

    return _SettingType(f"{setting.description}, or none", parse)


def _tuple_of(setting: _SettingType) -> _SettingType:
    def parse(value: object) -> tuple[object, ...]:
        if isinstance(value, str):
            value = split_outside_brackets(value, "+,")
        return tuple(map(setting.parse, value if isinstance(value, Iterable) else [value]))

    return _SettingType(f"a list joined by +, each {setting.description}", parse)
