"""What the contest tasks share."""

from abc import abstractmethod

from zebra_cot.builders.science.competitive_programming.table import Table
from zebra_cot.builders.task import State, Task


class ContestTask(Task):
    config = "competitive_programming"
    answer_type = "integer"
    max_level = None


class TableTask(ContestTask):
    """A task that is solved by filling in a table."""

    @abstractmethod
    def table(self, state: State) -> Table: ...

    def answer(self, state: State) -> str:
        return str(self.table(state).optimum)


def added(terms: list[int]) -> str:
    """As in "3 + 4 = 7", or just "7" for one term."""
    return f"{' + '.join(map(str, terms))} = {sum(terms)}" if terms[1:] else str(sum(terms))
