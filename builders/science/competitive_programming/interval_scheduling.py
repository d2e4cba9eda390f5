"""Weighted interval scheduling, by dynamic programming in order of finishing time."""

from collections.abc import Collection, Sequence
from random import Random
from typing import NamedTuple

from PIL.Image import Image

from zebra_cot.builders import Explanation, State, StepRecorder, Style, register_task, retry
from zebra_cot.builders.drawing import Canvas
from zebra_cot.builders.drawing.colours import BLACK
from zebra_cot.builders.science.competitive_programming.base import ContestTask, added
from zebra_cot.builders.science.graph_algorithms.graph import NAMES
from zebra_cot.builders.wording import listed

JOB_COUNTS = {"easy": 5, "medium": 8, "hard": 11}
HOURS = {"easy": 10, "medium": 13, "hard": 16}
JOBS_PER_PICTURE = 2
STORIES = (
    ("A recording studio", "booking"),
    ("A crane", "job"),
    ("A telescope", "request"),
    ("A charter boat", "trip"),
)


class Job(NamedTuple):
    name: str
    start: int
    end: int
    pay: int


def jobs_of(state: State) -> list[Job]:
    return [Job(name, *job) for name, job in zip(NAMES, state["jobs"], strict=False)]


def by_end(jobs: Sequence[Job]) -> list[Job]:
    return sorted(jobs, key=lambda job: job.end)


def finished_before(job: Job, jobs: Sequence[Job]) -> int:
    return sum(other.end <= job.start for other in jobs)


def best_pays(jobs: Sequence[Job]) -> list[int]:
    """Entry k is the most that the first k jobs to end can earn."""
    best = [0]
    for job in by_end(jobs):
        best.append(max(best[-1], job.pay + best[finished_before(job, jobs)]))
    return best


@register_task
class IntervalScheduling(ContestTask):
    """Earn the most from bookings that may not overlap."""

    name = "interval_scheduling"

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        hours = HOURS[difficulty]

        def job() -> list[int]:
            length = rng.randint(2, 5)
            start = rng.randint(0, hours - length)
            return [start, start + length, rng.randint(length, 4 * length)]

        def attempt() -> State | None:
            state = {"jobs": [job() for _ in range(JOB_COUNTS[difficulty])], "hours": hours}
            jobs = jobs_of(state)
            best = best_pays(jobs)
            return None if best[-1] in (_greedy(jobs), best[JOBS_PER_PICTURE]) else state

        return retry(attempt)

    def identity(self, state: State) -> list[tuple[int, list[int]]]:
        """The overlap graph, by pay. It ignores shifting or reversing the hours."""
        jobs = jobs_of(state)
        return sorted(
            (job.pay, sorted(other.pay for other in jobs if _overlap(job, other))) for job in jobs
        )

    def answer(self, state: State) -> str:
        return str(best_pays(jobs_of(state))[-1])

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        jobs, hours, (owner, thing) = by_end(jobs_of(state)), state["hours"], rng.choice(STORIES)
        best = best_pays(jobs)
        steps = StepRecorder(rng)
        steps.say_one(
            f"The best-paid {thing} may block others that pay more together.",
            "The pay differs, so fitting in as many as possible is not enough.",
        )
        steps.say(
            f"I sort by finishing time, so each {thing} can build on those that end by its start."
        )
        steps.show(_draw(style, jobs, hours, "Sorted by finishing time"))
        steps.say(
            f"The order is {listed(job.name for job in jobs)}. Beside each I note the best pay "
            "from it and those above it."
        )
        for first in range(0, len(jobs), JOBS_PER_PICTURE):
            batch = jobs[first : first + JOBS_PER_PICTURE]
            steps.say(*(_describe_step(job, jobs, best) for job in batch))
            done = first + len(batch)
            caption = f"Weigh up {listed(job.name for job in batch)}"
            picture = _draw(style, jobs, hours, caption, best[1 : done + 1], batch)
            steps.show(picture, reveals=best[done] == best[-1])
            steps.say(f"Down to {batch[-1].name}, the best is {best[done]}.")
        chosen = _trace_back(jobs, best)
        steps.say("That covers them all. I trace back the choices that gave it.")
        steps.show(_draw(style, jobs, hours, "The schedule", best[1:], chosen, "green"))
        steps.say(
            f"The green bars, {listed(job.name for job in chosen)}, do not overlap and pay "
            f"{added([job.pay for job in chosen])}."
        )
        question = (
            f"{owner} can handle one {thing} at a time. Each bar shows the hours of a {thing}, and "
            f"the number on it is the pay. A {thing} must be taken whole, and may start at the "
            "hour when another ends. What is the greatest total pay?"
        )
        return steps.explanation(_draw(style, jobs_of(state), hours), question)


def _overlap(job: Job, other: Job) -> bool:
    return job.start < other.end and other.start < job.end


def _greedy(jobs: Sequence[Job]) -> int:
    taken: list[Job] = []
    for job in sorted(jobs, key=lambda job: -job.pay):
        if not any(_overlap(job, other) for other in taken):
            taken.append(job)
    return sum(job.pay for job in taken)


def _trace_back(jobs: list[Job], best: list[int]) -> list[Job]:
    chosen: list[Job] = []
    count = len(jobs)
    while count:
        if best[count] == best[count - 1]:
            count -= 1
        else:
            chosen.insert(0, jobs[count - 1])
            count = finished_before(chosen[0], jobs)
    return chosen


def _describe_step(job: Job, jobs: list[Job], best: list[int]) -> str:
    index, earlier = jobs.index(job), finished_before(job, jobs)
    if index == 0:
        return f"{job.name} alone pays {job.pay}."
    verdict = "beats" if best[index + 1] > best[index] else "does not beat"
    if earlier:
        basis = f"can follow the best down to {jobs[earlier - 1].name}"
        pay = added([best[earlier], job.pay])
    else:
        basis, pay = "overlaps all above it", f"alone it pays {job.pay}"
    return f"{job.name} starts at {job.start} and {basis}: {pay}, which {verdict} {best[index]}."


def _draw(
    style: Style,
    jobs: Sequence[Job],
    hours: int,
    caption: str = "",
    best: Sequence[int] = (),
    marked: Collection[Job] = (),
    colour: str = "yellow",
) -> Image:
    canvas, theme = Canvas(style), style.theme
    left, top, bottom = 42, 66, 462
    hour, pitch = 400 / hours, (bottom - top) / len(jobs)
    for tick in range(hours + 1):
        x = left + tick * hour
        canvas.rectangle((x, top, x + 1 / style.scale, bottom + 4), theme.line)
        canvas.text((x, bottom + 15), str(tick), 14)
    canvas.text((left + 200, 498), "hour", 15)
    for row, job in enumerate(jobs):
        y, start, end = top + pitch * (row + 0.5), left + job.start * hour, left + job.end * hour
        fill = style.theme.tint(colour if job in marked else "blue")
        canvas.rectangle((start, y - 13, end + 1, y + 13), fill, theme.ink, 1)
        canvas.text(((start + end) / 2, y), str(job.pay), 17, BLACK, bold=True)
        canvas.text((20, y), job.name, 19, bold=True)
        if row < len(best):
            canvas.text((480, y), str(best[row]), 19, bold=True)
    if best:
        canvas.text((480, 54), "best", 16)
    canvas.caption(caption)
    return canvas.image
