"""The tables as the migrations leave them, and the views that are read like tables.

A test holds this equal to a migrated file.
"""

from typing import Any

from sqlalchemy import BLOB, REAL, Column, Integer, MetaData, Table, Text, column, table

ROW_FACTORS = 16  # factors in a row: SQL scores this layout four times as fast as one to a row
FACTORS = [f"f{number}" for number in range(ROW_FACTORS)]

ROWID = column("rowid", Integer)  # the order in which events were stored

metadata = MetaData()


def _table(name: str, key: str, /, **kinds: Any) -> Table:
    columns = (Column(each, kind, primary_key=each in key.split()) for each, kind in kinds.items())
    return Table(name, metadata, *columns)


def _factor_table(name: str, key: str, **kinds: Any) -> Table:
    keys = dict.fromkeys(key.split(), Integer)
    return _table(name, key, **keys, **kinds, **dict.fromkeys(FACTORS, REAL))


# What users write

ratings = _table(
    "ratings", "user_id item_id", user_id=Text, item_id=Text, rating=REAL, rated_at=Integer
)
items = _table("items", "item_id", item_id=Text, title=Text)
item_tags = _table("item_tags", "item_id tag", item_id=Text, tag=Text)
hidden_items = _table("hidden_items", "item_id", item_id=Text)
exposures = _table("exposures", "", user_id=Text, exposed_at=REAL)
events = _table(
    "events",
    "",
    user_id=Text,
    item_id=Text,
    acted_at=REAL,
    kind=Text,
    amount=REAL,
    basket_id=Text,
    event_id=Text,
    sources=Text,  # a JSON array: the names under which `import --sync` has brought it
)
event_kinds = _table("event_kinds", "kind", kind=Text, weight=REAL)

# What triggers derive from it

user_keys = _table(
    "user_keys",
    "user_key",
    user_key=Integer,
    user_id=Text,
    rating_count=Integer,
    id_order=BLOB,
    changed=Integer,  # `state.changes` when their ratings last changed
)
item_keys = _table(
    "item_keys",
    "item_key",
    item_key=Integer,
    item_id=Text,
    rating_count=Integer,
    id_order=BLOB,
    rating_sum=REAL,
    is_full=Integer,  # in a cut table, whether it has reached its limit of item pairs
)
keyed_ratings = _table(
    "keyed_ratings",
    "user_key item_key",
    user_key=Integer,
    item_key=Integer,
    rating=REAL,
    rated_at=Integer,
)
packed_ratings = _table("packed_ratings", "user_key", user_key=Integer, pack=BLOB)
pairs = _table(
    "pairs",
    "item_key other_key",
    item_key=Integer,
    other_key=Integer,
    co_raters=Integer,
    sum_sq_diff=REAL,
)
totals = _table(
    "totals",
    "",
    **dict.fromkeys(("users", "items", "ratings"), Integer),
    **dict.fromkeys(("rating_sum", "square_sum", "lowest", "highest"), REAL),
)
magnitudes = _table(  # sums of the ratings by their digits before the point (at least 2)
    "magnitudes", "digits", digits=Integer, ratings=Integer, rating_sum=REAL, square_sum=REAL
)
state = _table(
    "state",
    "",
    chosen_key=Integer,  # the model that serves lists; NULL leaves it to `automatic_model`
    predictor_key=Integer,
    max_pairs=Integer,
    neighbors=Integer,  # the pairs that each item keeps in a cut table
    pairs_stored=Integer,
    pairs_cut=Integer,  # whether `pairs` holds only each item's strongest
    pairs_chosen=Integer,  # `changes + log_changes` when the strongest pairs were last chosen
    choice_token=Integer,  # identifies the process that is choosing the strongest pairs
    changes=Integer,  # ratings ever written or deleted
    catalogue_changes=Integer,
    hidden_changes=Integer,
    log_changes=Integer,
    totalled=Integer,  # whether `ratings` holds the totals of `events`
    totalling=Integer,  # set during a transaction that is writing those totals
    in_purchases=Integer,  # see the view `weight_unit`; NULL until order lines are imported
    salt=Integer,  # of the hashes in `erasures` and `blocked`
    identity_changes=Integer,  # erasures, merges and prunes
    pruned_before=REAL,
)
kind_spellings = _table("kind_spellings", "spelling", spelling=Text, kind=Text)
adjustments = _table(  # what direct writes to `ratings` have added to a total
    "adjustments",
    "user_id item_id",
    user_id=Text,
    item_id=Text,
    amount=REAL,
    rated=Integer,  # 0 if the write was a deletion
)
pending_totals = _table(  # user-item pairs whose totals a large import has yet to update
    "pending_totals", "user_id item_id", user_id=Text, item_id=Text
)
turned_down = _table("turned_down", "user_id item_id", user_id=Text, item_id=Text)

# What imports remember

synced_ratings = _table(  # the ratings that each named source had at its last import
    "synced_ratings",
    "source user_key item_key",
    source=Text,
    user_key=Integer,
    item_key=Integer,
    rating=REAL,
)
tag_origins = _table(  # the column of a catalogue file that each imported tag came from
    "tag_origins", "item_id heading tag", item_id=Text, heading=Text, tag=Text
)
merged_users = _table("merged_users", "old_id", old_id=Text, new_id=Text)
merged_items = _table("merged_items", "old_id", old_id=Text, new_id=Text)
erasures = _table(
    "erasures",
    "user_hash item_hash request_hash",
    user_hash=BLOB,  # empty for any user
    item_hash=BLOB,  # empty for any item
    request_hash=BLOB,  # shared by the rows of one erasure, which has a row for each merged id
    until=REAL,  # the latest time that it covers; infinite for a block
)
blocked = _table("blocked", "fingerprint", fingerprint=Integer, request_hash=BLOB)
fingerprints = _table(
    "fingerprints", "", fingerprint=Integer
)  # the result of `compute_fingerprints`

# Models

models = _table(
    "models",
    "model_key",
    model_key=Integer,
    served_key=Integer,  # its own key or, for a member of a blend, the blend's
    name=Text,  # NULL for a member of a blend
    shape=Text,  # see `store/models/shapes/`
    spec=Text,  # the algorithm and its settings
    seed=Integer,
    predicts_ratings=Integer,  # 0 if its scores only rank
    repeats=Integer,  # whether its lists may hold items that the user already has
    revision=Integer,  # goes up when an item that it may know is merged or erased
    # The data at the time of training
    trained_at=REAL,
    trained_on=Integer,  # the number of ratings
    lowest=REAL,  # rating
    highest=REAL,
    changes=Integer,  # `state.changes`
    other_changes=Integer,  # `state.catalogue_changes + state.log_changes`
    # Terms of the score, which `core/shapes.py` defines
    mean=REAL,
    damping=REAL,
    centered=Integer,
    shrink=REAL,
    leads=Integer,  # whether an item's neighbors are the items that it adds to the scores of
    default_weight=REAL,  # the `own_weight` of an item that is newer than the model
    ordinal=Text,  # JSON: the rating levels, and the thresholds for users who came after training
    # Only for a blend
    intercept=REAL,
    total_weight=REAL,  # the sum of its members' `blend_weight`
    # Only for a member of a blend
    member_index=Integer,  # its position in the blend, from 0
    member_label=Text,  # what `explain` calls it
    blend_weight=REAL,
)
job_models = _table(  # the choices for `cart`, `next` and `again`; `state` has the other two
    "job_models", "job", job=Text, model_key=Integer
)
model_grades = _table(
    "model_grades",
    "model_key step",
    model_key=Integer,
    step=Integer,
    **dict.fromkeys(("low", "high", "intercept", "slope"), REAL),
)
model_items = _table(
    "model_items",
    "model_key item_key",
    model_key=Integer,
    item_key=Integer,
    bias=REAL,
    support=Integer,
    norm=REAL,  # the length of the item's factor vector
    lift=REAL,  # in a model of user weights, multiplies the item's weighted sum
    own_weight=REAL,  # in a model of own items, what each event on the item adds to its score
)
model_steps = _table(  # a step function from a rating's recency to its weight
    "model_steps", "model_key low", model_key=Integer, low=REAL, high=REAL, weight=REAL
)
model_users = _table(
    "model_users",
    "model_key user_key",
    model_key=Integer,
    user_key=Integer,
    bias=REAL,
    trained=Integer,  # 0 if the user came after training
    thresholds=Text,  # JSON
)
item_weights = _table(
    "item_weights",
    "model_key rated_key item_key",
    **dict.fromkeys(("model_key", "rated_key", "item_key"), Integer),
    weight=REAL,
    shift=REAL,
)
packed_weights = _table(
    "packed_weights", "model_key rated_key", model_key=Integer, rated_key=Integer, pack=BLOB
)
user_weights = _table(
    "user_weights",
    "model_key user_key neighbor_key",
    **dict.fromkeys(("model_key", "user_key", "neighbor_key"), Integer),
    weight=REAL,
)
item_factors = _factor_table("item_factors", "model_key item_key part")
user_factors = _factor_table("user_factors", "model_key user_key part")
# The offsets are a user's trained bias and factors, minus what folding in their ratings gave then.
bias_offsets = _table(
    "bias_offsets", "model_key user_key", model_key=Integer, user_key=Integer, bias=REAL
)
# n2 is the square of the user's number of ratings at training.
factor_offsets = _factor_table("factor_offsets", "model_key user_key part", n2=REAL)
folding = _table(  # scratch space for the trigger that folds a user in; otherwise empty
    "folding",
    "model_key user_key item_key",
    **dict.fromkeys(("model_key", "user_key", "item_key"), Integer),
    x=REAL,
)
factor_ridges = _factor_table("factor_ridges", "model_key part")
factor_spreads = _factor_table("factor_spreads", "model_key part")
tuning_trials = _table(  # the leaderboard of the last `tune`
    "tuning_trials",
    "rank",
    **dict.fromkeys(("rank", "baseline"), Integer),
    **dict.fromkeys(("spec", "metric", "split", "error"), Text),
    **dict.fromkeys(("value", "standard_error", "seconds", "tuned_at"), REAL),
)

# Experiments

experiments = _table(
    "experiments",
    "experiment_key",
    experiment_key=Integer,
    model_a=Text,
    model_b=Text,
    planned_users=Integer,
    coin=Integer,  # the state of the generator that assigns arms
    started_at=REAL,
    stopped_at=REAL,
    goal=Text,  # the kind of event that converts; NULL for any
)
assignments = _table(
    "assignments",
    "user_id experiment_key",
    user_id=Text,
    experiment_key=Integer,
    model=Text,
    exposed_at=REAL,
)

# Views

arms = table("arms", column("user_id"), column("model_key"), column("predicts_ratings"))
timed_ratings = table("timed_ratings", *map(column, ratings.c.keys()))
can_total = table("can_total", column("can_total"))
true_totals = table("true_totals", *map(column, totals.c.keys()))
