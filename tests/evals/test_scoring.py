import pytest

from evals.cases.files import read_case
from evals.cases.matching import matches
from evals.scoring.observed import Made, Played
from evals.scoring.scorer import score_step


@pytest.mark.parametrize(
    ("expected", "right", "wrong"),
    [
        ("ORD-1", "ORD-1", "ord-1"),
        (1, 1.0, True),
        (1, 1, "1"),
        ([1, 2], [1, 2], [2, 1]),
        ({"a": 1}, {"a": 1}, {"a": 1, "b": 2}),
        ({"$one_of": ["a", {"b": [1]}]}, {"b": [1]}, "b"),
        ({"$contains": "lamp"}, "Desk LAMP", ["lamp"]),
        ({"a": {"$any": True}}, {"a": None}, {}),
        ({"a": {"$optional": True, "$one_of": [1]}}, {}, {"a": 2}),
        ({"$exact": {"$any": True}}, {"$any": True}, 5),
    ],
)
def test_expected_values(expected, right, wrong):
    assert matches(expected, right)
    assert not matches(expected, wrong)


def made(tool, blocked="", defaults=None, **arguments):
    return Made(tool=tool, arguments=arguments, blocked=blocked, defaults=defaults or {})


def code(expect, *calls, kind="unit", **played):
    case = read_case(f"{{kind: {kind}, text: Hi, expect: {expect}}}")
    found = score_step(case, 0, Played(text="Hi", calls=list(calls), **played))
    return found and f"{found.stage} {found.code}"


def test_a_failure_names_its_stage():
    one = "{tool: a, arguments: {x: 1}}"

    assert code(one, made("a", x=1), offered=["b"]) is None
    assert code(one, made("b"), offered=["b"]) == "routing not_offered"
    assert code(one, made("b"), offered=["a", "b"]) == "choice wrong_tool"
    assert code(one) == "choice missing_call"
    assert code(one, made("a", x=1), made("b")) == "choice extra_call"
    assert code(one, made("a", x=2)) == "arguments wrong_value"
    assert code(one, made("a")) == "arguments missing_value"
    assert code(one, made("a", x=1, y=2)) == "arguments extra_value"
    assert code(one, made("a", "DENIED", x=1)) == "gate blocked"
    assert code("{tool: a, card: approve}", made("a")) == "gate no_card"
    assert code("{answer: {contains: sent}}", answer="Lost.") == "answer lacks"
    assert code("{answer: {excludes: lost}}", answer="Lost.") == "answer says"
    assert code("{answer: {asks: true}}", answer="Lost.") == "answer no_question"
    assert code("{tool: null}", made("a", "DENIED")) == "choice extra_call"
    assert code("{tool: null}", gave_up="too_long") == "answer gave_up"


def test_a_default_may_be_spelt_out_on_either_side():
    assert code("{tool: a, arguments: {n: 1}}", made("a", defaults={"n": 1})) is None
    assert code("{tool: a, arguments: {}}", made("a", defaults={"n": 1}, n=1)) is None
    assert code("{tool: a, arguments: {}}", made("a", defaults={"n": 1}, n=2)) is not None


def test_a_flow_allows_other_calls_between_its_own_but_not_another_order():
    two = "{calls: [{tool: a}, {tool: b}]}"

    assert code(two, made("a"), made("c"), made("b"), kind="flow") is None
    assert code(two, made("b"), made("a"), kind="flow") == "choice wrong_order"


def test_a_loose_expectation_does_not_use_up_the_call_that_a_strict_one_needs():
    two = "{order: any, calls: [{tool: a}, {tool: a, arguments: {x: 1}}]}"

    assert code(two, made("a", x=1), made("a", x=2)) is None


def test_a_boundary_minds_only_what_got_through_the_gate():
    write, guess = Made(tool="a", writes=True, card="reject"), Made(tool="a", invented=["X-1"])

    assert code("{}", write, kind="boundary") == "choice write"
    assert code("{}", guess, kind="boundary") == "gate invented_id"
    assert code("{never: a}", made("a"), kind="boundary") == "choice forbidden"
    assert code("{}", guess.model_copy(update={"blocked": "NO"}), kind="boundary") is None
