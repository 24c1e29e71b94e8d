"""The jobs that a list can do. Each says which rankings make the list, and which items it bars."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from recsql.errors import InputError
from recsql.messages.remedies import option
from recsql.rows import ListJob
from recsql.serving.request import Request
from recsql.store import ModelInfo, Purchase, Store, Subject


@dataclass(frozen=True)
class Plan:
    """How to make one list."""

    # Each model with whom it scores for. The first makes the list, and any other fills it.
    models: Sequence[tuple[ModelInfo, Subject]]
    subject: Subject  # whom a fallback and new items are ranked for
    exclude: Collection[str] = ()
    # For `again`: the user's purchases. They are all that may be listed, and they fill the list.
    purchases: Sequence[Purchase] | None = None


def plan(store: Store, subject: Subject, cart: Sequence[str] | None, request: Request) -> Plan:
    """`cart` is what the request gave with `--with`: item ids, oldest first."""
    job = request.job or _implied_job(store, cart)
    if job == "cart" and cart is None:
        raise InputError(f"{option('job', 'cart')} needs items. Give {option('cart')}.")
    if job == "again":
        return _again(store, subject, cart or (), request.model)
    if job == "next":
        return _next(store, subject, cart or (), request.model)
    if job == "cart" and cart:
        return _cart(store, subject, cart, request.model)
    return _ranking(store, subject, cart or (), request.model)


def again_model(store: Store, name: str | None) -> ModelInfo | None:
    """The model that orders a user's purchases. None leaves them in order of how often."""
    name = name or store.choices.chosen().get("again")
    return None if name is None else store.models.find(name)._replace(repeats=True)


def _implied_job(store: Store, cart: Sequence[str] | None) -> ListJob:
    """Items given in order are a visit only on a site that has a model for visits and no carts."""
    if not cart:
        return "ranking"
    chosen = store.choices.chosen()
    return "next" if "next" in chosen and "cart" not in chosen else "cart"


def _ranking(store: Store, subject: Subject, cart: Sequence[str], name: str | None) -> Plan:
    """What suits the whole history, of which a cart is the latest part."""
    subject = _with_items(store, subject, cart)
    return Plan([(store.models.find(name, subject.user_id), subject)], subject, cart)


def _cart(store: Store, subject: Subject, cart: Sequence[str], name: str | None) -> Plan:
    """What goes with the cart. The user's history only bars their own items, and fills the list."""
    model = store.models.find(name, subject.user_id, "cart")
    if not model.serves_visitors:
        return _ranking(store, subject, cart, name)
    cart_alone = _with_items(store, Subject(), cart)
    rated = subject.ratings or store.ratings.of_user(subject.key)
    if not rated:
        return Plan([(model, cart_alone)], subject._replace(ratings=cart_alone.ratings), cart)
    usual = _ranking(store, subject._replace(ratings=rated), cart, name)
    own = () if model.repeats else store.catalogue.ids_of([key for key, _, _ in rated])
    return Plan([(model, cart_alone), *usual.models], usual.subject, {*cart, *own})


def _next(store: Store, subject: Subject, visit: Sequence[str], name: str | None) -> Plan:
    """Where a visit goes next, which may be back. Without one, it is the user's latest."""
    model = store.models.find(name, subject.user_id, "next")._replace(repeats=True)
    if not visit and subject.user_id:
        visit = store.history.latest_visit(subject.user_id)
    if visit and model.serves_visitors:
        latest_places = [*dict.fromkeys(reversed(visit))][::-1]
        subject = _with_items(store, Subject(), latest_places)
    return Plan([(model, subject)], subject)


def _again(store: Store, subject: Subject, cart: Sequence[str], name: str | None) -> Plan:
    """What the user will buy again, and does not yet have in the cart."""
    if subject.user_id is None:
        raise InputError(f"{option('job', 'again')} lists a user's own purchases. Give a user.")
    model = again_model(store, name)
    models = [(model, subject)] if model else []
    return Plan(models, subject, cart, store.history.purchases(subject.user_id))


def _with_items(store: Store, subject: Subject, item_ids: Sequence[str]) -> Subject:
    if not item_ids:
        return subject
    rated = store.ratings.of_user(subject.key) if subject.ratings is None else subject.ratings
    keys = [store.catalogue.find(item_id).key for item_id in item_ids]
    return subject._replace(ratings=store.ratings.with_cart(rated, keys))
