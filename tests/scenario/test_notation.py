"""The notation for distributions."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lagado import InputError
from lagado.scenario.notation.distributions import Shape
from lagado.scenario.notation.parsing import parse_probability, parse_trust


@pytest.mark.parametrize(
    ("value", "shapes"),
    [
        (1, [Shape("point", (1,))]),
        ("0.7", [Shape("point", (0.7,))]),
        (" Normal( .5,\n0.15 ) ", [Shape("normal", (0.5, 0.15))]),
        ("freeform(0, 1, 3)", [Shape("freeform", (0, 1, 3))]),
        ("1*beta(2, 3) + 3*0.9", [Shape("beta", (2, 3), 0.25), Shape("point", (0.9,), 0.75)]),
        ("between(beta(2, 3), beta(6, 1), 0.25)", [Shape("beta", (3, 2.5))]),
    ],
)
def test_shapes(value, shapes):
    assert list(parse_probability(value).shapes) == shapes


def test_look_alike_parameters_are_drawn_apart_and_between_draws_one_weight():
    assert len(parse_probability("normal(uniform(0.1, 0.2), uniform(0.1, 0.2))").draws) == 2
    assert len(parse_probability("between(beta(2, 3), beta(5, 2), uniform(0, 1))").draws) == 1


@pytest.mark.parametrize(
    ("text", "bounds"),
    [
        ("uniform(uniform(0.1, 0.2), 0.6)", (0.1, 0.6)),
        ("0*0.1 + 1*0.8", (0.8, 0.8)),
        ("between(0.2, 0.6, beta(2, 2))", (0.2, 0.6)),
    ],
)
def test_bounds(text, bounds):
    assert parse_probability(text).bounds == pytest.approx(bounds)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (1.5, "must be from 0 to 1, but is 1.5"),
        (float("nan"), "must be from 0 to 1"),
        (True, "expected a number"),
        ("0,5", "with a decimal point: 0.5"),
        ("normall(0.5, 0.1)", "Did you mean 'normal'"),
        ("normal(0.5)", "normal takes 2 parameters"),
        ("normal(0.5, 0.1", "Check its brackets"),
        ("normal(0.5, sd=0.1)", "without names"),
        ("normal(0.5, 0)", "sd of a normal must be at least 0.001"),
        ("normal(uniform(0.5, 2), 0.1)", "can be anything from 0.5 to 2"),
        ("uniform(0.8, 0.2)", "lower end first"),
        ("beta(0.001, 1)", "each parameter of a beta"),
        ("freeform(0, 0)", "at least one height"),
        ("2*beta(2, 2)", "cannot be scaled"),
        ("beta(2, 2) + 0.1", "needs one number as its weight"),
        ("0*0.1 + 0*0.2", "a weight above 0"),
        ("between(beta(2, 2), normal(0.5, 0.1), 0.5)", "same shapes"),
        ("1/2", "no other arithmetic"),
        ("print('x').y", "no other arithmetic"),
        ("normal(" * 12 + "0.5" + ", 0.1)" * 12, "nested deeper"),
        (" + ".join(["1*0.5"] * 101), "more parts than the limit"),
        ("0" * 20_001, "longer than the limit"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_faults_are_named_with_their_mend(value, message):
    with pytest.raises(InputError, match=message):
        parse_probability(value)


@pytest.mark.parametrize(
    "value", [0, 1, "0.5*1 + 0.5*0", "1*1 + 0*0.5", "uniform(1, 1)", "between(0.5, 1, beta(2, 2))"]
)
def test_no_trust_is_certain(value):
    with pytest.raises(InputError, match="exactly 0 or 1"):
        parse_trust(value)


SHAPES = st.sampled_from(["uniform", "normal", "beta", "freeform", "between"])
NOTATION = st.recursive(
    st.sampled_from(["0", "0.2", "0.5", "1", "3", "-1", "1e-320", "1e99", "1e999", "1j", "x"]),
    lambda part: (
        st.builds(
            lambda name, parts: f"{name}({', '.join(parts)})", SHAPES, st.lists(part, min_size=2, max_size=3)
        )
        | st.builds("{}*({}) + {}*{}".format, st.sampled_from("012"), part, part, part)
    ),
    max_leaves=8,
)


@settings(derandomize=True, deadline=None, max_examples=500)
@given(NOTATION | st.text() | st.text("01.,()*+-e ") | st.floats() | st.integers())
def test_any_value_gives_a_probability_or_an_input_error(value):
    try:
        distribution = parse_probability(value)
    except InputError:
        return
    low, high = distribution.bounds
    assert 0 <= low <= high <= 1
    assert parse_probability(distribution.as_typed) == distribution
