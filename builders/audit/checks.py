"""The checks, each a function from a config's row facts to findings."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack

from zebra_cot.builders.audit.findings import Finding, RowsAtFault
from zebra_cot.builders.audit.guessing import GuessScore, blind_guesses, commonest_answer
from zebra_cot.builders.audit.scanning import RowFacts
from zebra_cot.io.on_disk import DiskDict, DiskList

MAX_REPEATED_PROBLEMS = 0.01

Facts = DiskList[RowFacts]


def check_rows(config: str, rows: Facts) -> Iterator[Finding]:
    yield _duplicates(config, rows)
    fault = "share a group, question or state with another split"
    overlapping = _overlapping(rows, lambda row: (row.group, row.problem, row.state))
    yield Finding.of_rows(config, "split overlap", overlapping, fault)
    yield _equivalents(config, rows)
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
    yield Finding.of_rows(config, "repeated images", repeated, "show one image twice in a row")


def _duplicates(config: str, rows: Facts) -> Finding:
    same_id = _repeats(rows, lambda row: row.id)
    copies = _repeats(rows, lambda row: row.content)
    # A problem may be sampled twice by chance, with different wording. Rows with no state are
    # skipped, since the published data has several traces of each trajectory on purpose.
    same_problem = _repeats(rows, lambda row: row.state)
    is_common = same_problem.count > max(1, MAX_REPEATED_PROBLEMS * len(rows))
    summary = (
        f"of {len(rows):,} rows, {same_id.count:,} repeat an id, {copies.count:,} a whole trace "
        f"and {same_problem.count:,} a problem (limit {MAX_REPEATED_PROBLEMS:.0%})"
    )
    found = RowsAtFault(
        same_id.examples + copies.examples + (same_problem.examples if is_common else [])
    )
    return Finding(config, "duplicates", not found.count, summary, found.examples)


def _repeats(rows: Facts, key: Callable[[RowFacts], str | None]) -> RowsAtFault:
    with DiskDict() as first:
        return RowsAtFault(
            row.id
            for index, row in enumerate(rows)
            if key(row) and first.setdefault(key(row), index) != index
        )


def _equivalents(config: str, rows: Facts) -> Finding:
    """Compares canonical forms and not groups, so it finds the leaks that `identity` misses."""
    unchecked = sum(row.form is None for row in rows)
    if unchecked == len(rows):
        return Finding(config, "equivalents", True, "not checked: no row has a canonical form")
    note = f" ({unchecked:,} have no canonical form, and are not checked)" if unchecked else ""
    fault = f"are equivalent to a problem in another split{note}"
    return Finding.of_rows(config, "equivalents", _overlapping(rows, lambda row: [row.form]), fault)


def _overlapping(rows: Facts, keys_of: Callable[[RowFacts], Sequence[str | None]]) -> Iterator[str]:
    with DiskDict() as first_split:
        for row in rows:
            keys = [key for key in enumerate(keys_of(row)) if key[1]]
            if {first_split.setdefault(key, row.split) for key in keys} - {row.split}:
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
