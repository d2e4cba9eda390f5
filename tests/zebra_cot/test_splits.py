import pytest

from zebra_cot.hashing import digest
from zebra_cot.splits import FIRST_RULE, SPLITS, STATED_RULE, rule_of, split_of, with_rule

GROUPS = [digest(number) for number in range(200)]


@pytest.mark.parametrize("rule", [FIRST_RULE, "v2", "v13", STATED_RULE])
def test_a_group_names_its_rule_and_keeps_its_split(rule):
    named = [with_rule(rule, with_rule("v7", group)) for group in GROUPS]
    assert {rule_of(group) for group in named} == {rule}
    assert list(map(split_of, named)) == list(map(split_of, GROUPS))
    assert set(map(split_of, named)) == set(SPLITS)


def test_a_colon_in_a_users_group_names_no_rule():
    assert rule_of("chapter 3: levers") == FIRST_RULE
    assert len({split_of(f"{group}: levers") for group in GROUPS}) == len(SPLITS)
