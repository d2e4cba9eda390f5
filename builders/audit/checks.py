"""The checks, each a function from a config's row facts to findings."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack

from zebra_cot.builders.audit.findings import Finding, RowsAtFault
from zebra_cot.builders.audit.guessing import GuessScore, blind_guesses, commonest_answer
from zebra_cot.builders.audit.scanning import RowFacts
from zebra_cot.builders.audit.spilling import DiskDict, DiskList

MAX_REPEATED_PROBLEMS = 0.01

Facts = DiskList[RowFacts]


def check_rows(config: str, rows: Facts) -> Iterator[Finding]:
    yield _duplicates(config, rows)
    fault = "share a group, question or state with another split"
    overlapping = _overlapping(rows, lambda row: (row.group, row.problem, row.state))
    yield Finding.of_rows(config, "split overlap", overlapping, fault)
    yield _disguises(config, rows)
    with ExitStack() as stack:
        graded: dict[tuple[str, str], Facts] = defaultdict(lambda: stack.enter_context(DiskList()))
        for row in rows:
            if row.answer_type != "open":
                graded[row.task, row.answer_type].append(row)
        balance = [(task, commonest_answer(own)) for (task, _), own in graded.items()]
        blind = [(task, score) for (task, _), own in graded.items() for score in blind_guesses(own)]
    yield from _guessing(config, "answer balance", balance)
    yield from _guessing(config, "blind guesses", blind)

    early = (row.id for row in rows if row.states_answer_early)
    unknown = sum(not row.knows_reveal_step for row in rows)
    note = f" ({unknown:,} have none, and are not checked)" if unknown else ""
    fault = f"state the answer before their reveal_step{note}"
    yield Finding.of_rows(config, "early answers", early, fault)
    repeated = (row.id for row in rows if row.repeats_a_picture)
    yield Finding.of_rows(config, "repeated images", repeated, "show one image twice running")


def _duplicates(config: str, rows: Facts) -> Finding:
    same_id = _repeats(rows, lambda row: row.id)
    copies = _repeats(rows, lambda row: row.content)
    # A problem may come up twice by chance, in other words. Rows with no state are left out,
    # since the published data tells each trajectory several times on purpose.
    retold = _repeats(rows, lambda row: row.state)
    is_common = retold.count > max(1, MAX_REPEATED_PROBLEMS * len(rows))
    summary = (
        f"of {len(rows):,} rows, {same_id.count:,} repeat an id, {copies.count:,} a whole trace "
        f"and {retold.count:,} a problem (limit {MAX_REPEATED_PROBLEMS:.0%})"
    )
    found = RowsAtFault(same_id.examples + copies.examples + (retold.examples if is_common else []))
    return Finding(config, "duplicates", not found.count, summary, found.examples)


def _repeats(rows: Facts, key: Callable[[RowFacts], str | None]) -> RowsAtFault:
    with DiskDict() as first:
        return RowsAtFault(
            row.id
            for place, row in enumerate(rows)
            if key(row) and first.setdefault(key(row), place) != place
        )


def _disguises(config: str, rows: Facts) -> Finding:
    """Groups play no part here, so this finds the leaks that a task's `identity` lets through."""
    formless = sum(row.form is None for row in rows)
    if formless == len(rows):
        return Finding(config, "disguises", True, "not checked: no row has a canonical form")
    note = f" ({formless:,} have no canonical form, and are not checked)" if formless else ""
    fault = f"pose another split's problem in disguise{note}"
    return Finding.of_rows(config, "disguises", _overlapping(rows, lambda row: [row.form]), fault)


def _overlapping(rows: Facts, keys_of: Callable[[RowFacts], Sequence[str | None]]) -> Iterator[str]:
    with DiskDict() as homes:
        for row in rows:
            keys = [key for key in enumerate(keys_of(row)) if key[1]]
            if {homes.setdefault(key, row.split) for key in keys} - {row.split}:
                yield row.id


def _guessing(config: str, check: str, scores: list[tuple[str, GuessScore]]) -> Iterator[Finding]:
    """Every failure, or else the score that came nearest to one."""
    if not scores:
        yield Finding(config, check, True, "not checked: all answers are open")
        return
    failed = [(task, score) for task, score in scores if score.too_good]
    for task, score in failed or [max(scores, key=lambda item: item[1].excess)]:
        lead = "" if failed else "nearest its limit is "
        yield Finding(config, check, not failed, f"{lead}{task}, where {score}")
