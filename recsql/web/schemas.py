"""What the API takes and gives, for checking requests and for the OpenAPI schema."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, get_type_hints

from fastapi.exceptions import RequestValidationError
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    StrictInt,
    StrictStr,
    ValidationError,
    create_model,
)
from starlette.datastructures import QueryParams

from recsql import rows
from recsql.web import limits

# A fraction is refused: a number too large for JavaScript arrives as one, with digits lost.
Id = StrictStr | StrictInt
Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]
Time = Annotated[Number | StrictStr, Field(description="Unix seconds, or an ISO 8601 date.")]
Length = Annotated[int, Field(ge=1, le=limits.LIST_LENGTH, description="How many to list.")]
Model = Annotated[str | None, Field(description="A stored model, in place of the one that serves.")]
ItemName = Annotated[str, Field(description="An id or a title.", examples=["6"])]
User = Annotated[str, Field(examples=["7"])]


class Asked(BaseModel):
    """A misspelled key is an error, or a filter could be lost without a sign."""

    model_config = ConfigDict(extra="forbid")


class ListSettings(Asked):
    n: Length = 10
    job: rows.ListJob | None = Field(
        None, alias="for", description="By default `cart` if there is one, else `ranking`."
    )
    model: Model = None
    fallback: Literal["popular", "trending", "none"] | None = Field(
        None, description="What fills a short list: by default `popular`. `none` leaves it short."
    )
    offset: int = Field(0, ge=0, le=limits.OFFSET, description="How many to skip, for paging.")
    max_per_tag: int | None = Field(None, ge=1, description="At most so many with any one tag.")
    new: int = Field(0, ge=0, description="Places for new items.")
    why: bool = Field(False, description="Adds `reason` and `because` to each item.")
    tags: list[str] = Field([], alias="tag", description="Only items with any of these tags.")


class ListQuery(ListSettings):
    user: str | None = Field(None, examples=["7"])
    cart: list[str] | None = Field(None, alias="with", description="A cart, oldest first.")
    exclude: list[str] = []
    only: list[str] | None = None


LIST_PARAMETERS = [
    {"name": name, "in": "query", "schema": schema}
    for name, schema in ListQuery.model_json_schema()["properties"].items()
]
_REPEATABLE = ("with", "tag", "exclude", "only")


def list_query(query: QueryParams) -> ListQuery:
    """FastAPI's own reading of these would add a third to the time of a list."""
    given = {name: query.getlist(name) if name in _REPEATABLE else query[name] for name in query}
    try:
        return ListQuery.model_validate(given)
    except ValidationError as error:
        faults = [fault | {"loc": ("query", *fault["loc"])} for fault in error.errors()]
        raise RequestValidationError(faults) from error


class ListBody(ListSettings):
    user: Id | None = None
    cart: list[Id] | None = Field(None, alias="with", description="A cart, oldest first.")
    exclude: list[Id] = []
    only: list[Id] | None = None
    ratings: dict[str, Number] | None = Field(None, description="A visitor's, by item.")
    expose: bool = Field(False, description="First log the user's exposure, for an A/B test.")


class ItemQuery(Asked):
    item: ItemName
    n: Length = 10
    model: Model = None


class PairQuery(Asked):
    user: User
    item: ItemName
    model: Model = None


class Forgetting(Asked):
    block: bool = Field(False, description="Also ignore whatever comes for it from now on.")
    undo: bool = Field(False, description="End an earlier erasure or block, and erase nothing.")


class ForgetUser(Forgetting):
    user: User
    item: str | None = Field(None, description="Only this user's rating and events of this item.")


class ForgetItem(Forgetting):
    item: ItemName


class Row(Asked):
    model_config = ConfigDict(str_max_length=limits.TEXT_LENGTH)


class RatingRow(Row):
    user_id: Id
    item_id: Id
    rating: Number
    rated_at: Time | None = None


class EventRow(Row):
    user_id: Id | None = Field(None, description="None for a guest.")
    item_id: Id | None = None
    acted_at: Time | None = None
    kind: str | None = None
    amount: Number | None = None
    basket_id: Id | None = None
    event_id: Id | None = Field(None, description="The same id again replaces the event.")


class ItemRow(Row):
    item_id: Id
    title: str | None = None
    tags: list[str] | str | None = Field(None, description="They add to those that it has.")
    available: bool | None = Field(None, description="False keeps it out of every list.")


class Merge(Row):
    """Either two users or two items: the old id, and then the new."""

    user: tuple[Id, Id] | None = None
    item: tuple[Id, Id] | None = None


class Prune(Asked):
    before: str = Field(description="An ISO 8601 date, or Unix seconds.", examples=["2020-01-01"])


class Pruned(BaseModel):
    events: int


class Written(BaseModel):
    written: int


class Forgotten(BaseModel):
    ratings: int


class Problem(BaseModel):
    detail: str = Field(description="The cause and its remedy, in one line.")


def described(row: Any, keys: Sequence[str] = (), optional: Sequence[str] = ()) -> Any:
    """One of the library's row types as a JSON object, with all its keys or only these."""
    kinds = get_type_hints(row)
    fields: Any = {key: (kinds[key], None if key in optional else ...) for key in keys or kinds}
    return create_model(row.__name__, **fields)


Recommendation = described(
    rows.Recommendation, rows.list_keys(why=True), optional=("because", "reason")
)
Moved, Neighbor, Prospect, Prediction, Term, Status = map(
    described, (rows.Moved, rows.Neighbor, rows.Prospect, rows.Prediction, rows.Term, rows.Status)
)
