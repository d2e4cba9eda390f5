"""What the contest tasks share."""

from zebra_cot.builders.task import Task


class ContestTask(Task):
    config = "competitive_programming"
    answer_type = "integer"


def added(terms: list[int]) -> str:
    """As in "3 + 4 = 7", or just "7" for one term."""
    return f"{' + '.join(map(str, terms))} = {sum(terms)}" if terms[1:] else str(sum(terms))
