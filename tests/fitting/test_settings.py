import pytest
from hypothesis import given
from hypothesis import strategies as st

from recsql.algorithms import build, spec_of
from recsql.algorithms.bias import Bias
from recsql.algorithms.item_knn import ItemKnn
from recsql.algorithms.popular import Popular
from recsql.errors import InputError


def test_settings_are_typed_and_override_the_spec():
    algorithm = build("item-knn:k=20, similarity=Cosine", {"k": "7", "base-weight": 1})
    assert algorithm == ItemKnn(k=7, similarity="cosine", base_weight=1.0)
    assert spec_of(algorithm, full=False) == "item-knn:k=7,similarity=cosine,base_weight=1"
    assert spec_of(Bias()) == "bias:damping=5"


@pytest.mark.parametrize(
    "setting",
    ["kk=3", "k=0", "k=2.5", "k=", "k=many", "mode=sum", "shrinkage=-1", "shrinkage=nan"],
)
def test_a_bad_setting_lists_the_valid_ones(setting):
    with pytest.raises(InputError, match=r"k \(a whole number, at least 1 .*rating or ranking"):
        build(f"item-knn:{setting}")


@pytest.mark.parametrize(
    "models",
    ["item-knn(k=3,mode=ranking)+popular", "mine, popular", ["mine", Popular()]],
)
def test_a_blend_names_its_members_in_several_ways(models):
    stored = {"mine": "item-knn:k=3,mode=ranking"}
    blend = build("blend:weights=0.7+0.3", {"models": models}, stored)
    assert (blend.models, blend.weights) == ((ItemKnn(k=3, mode="ranking"), Popular()), (0.7, 0.3))
    assert build(spec_of(blend, full=False), stored={"popular": "bias"}) == blend


@given(st.floats(1e-300, 1e300), st.floats(1e-300, 1e300))
def test_numbers_survive_being_written_as_a_spec(damping, weight):
    blend = build("blend", {"models": [Bias(damping), "popular"], "weights": [weight, 1]})
    assert build(spec_of(blend)) == blend
