from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from sigtrack.domain.evidence import Evidence
from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.rules import Labels
from sigtrack.domain.triage.lanes import author_blockers, is_wip


class Standing(StrEnum):
    """Worst first."""

    UNMET = "unmet"
    UNKNOWN = "unknown"
    MET = "met"
    NOT_APPLICABLE = "not_applicable"


_WORST_FIRST = list(Standing)


@dataclass(frozen=True, slots=True)
class Task:
    who: str
    what: str  # completes "Waiting for NAME to …"
    is_own: bool = True  # the KEP's authors can do it; otherwise they wait on someone else
    command: str | None = None  # the Prow command that does it

    def __str__(self) -> str:
        return f"Waiting for {self.who} to {self.what}."


@dataclass(frozen=True, slots=True)
class Result:
    state: Standing
    evidence: tuple[Evidence, ...]
    task: Task | None = None  # of one that is unmet


def met(*evidence: Evidence) -> Result:
    return Result(Standing.MET, evidence)


def unmet(task: Task, *evidence: Evidence) -> Result:
    return Result(Standing.UNMET, evidence, task)


def unknown(why: str, *evidence: Evidence) -> Result:
    return Result(Standing.UNKNOWN, (Evidence(why), *evidence))


def not_applicable(why: str) -> Result:
    return Result(Standing.NOT_APPLICABLE, (Evidence(why),))


def worst(states: Iterable[Standing]) -> Standing:
    return min(states, key=_WORST_FIRST.index, default=Standing.NOT_APPLICABLE)


class HasTask(Protocol):
    @property
    def task(self) -> Task | None: ...


def first_task(results: Iterable[HasTask]) -> Task | None:
    """What the authors must do goes ahead of what they wait for."""
    tasks = [result.task for result in results if result.task]
    return min(tasks, key=lambda task: not task.is_own, default=None)


def all_of(results: Iterable[Result]) -> Result:
    ranked = sorted(results, key=lambda result: list(Standing).index(result.state))
    evidence = tuple(fact for result in ranked for fact in result.evidence)
    return Result(worst(result.state for result in ranked), evidence, first_task(ranked))


def ready_for_review(pull: ItemAsOf, labels: Labels) -> Result:
    name, url = f"#{pull.ref.number}", pull.ref.url
    if pull.is_open and is_wip(pull.snapshot, labels):
        task = Task(pull.author or "its author", f"take {name} out of WIP")
        return unmet(task, Evidence(f"{name} is work in progress", url))
    return met(Evidence(f"{name} is {'ready for review' if pull.is_open else 'merged'}", url))


def ready_to_merge(pull: ItemAsOf, labels: Labels) -> Result:
    """Merged, or holding lgtm and approved with nothing in the way."""
    name, url, now = f"#{pull.ref.number}", pull.ref.url, pull.snapshot
    if not pull.is_open:
        return met(Evidence(f"{name} merged", url, now.closed_at))
    if (draft := ready_for_review(pull, labels)).task:
        return draft
    if blockers := ", ".join(author_blockers(now, labels)):
        task = Task(pull.author or "its author", f"unblock {name} ({blockers})")
        return unmet(task, Evidence(f"{name}: {blockers}", url))
    assigned = " or ".join(sorted(now.assignees - {pull.author})[:2])
    for label, who, what in (
        (labels.lgtm, assigned or "a reviewer", f"review {name}"),
        # An assignee may be only a reviewer.
        (
            labels.approved,
            "an approver",
            f"approve {name}{f' (ask {assigned})' if assigned else ''}",
        ),
    ):
        if label not in now.labels:
            task = Task(who, what, is_own=False)
            return unmet(task, Evidence(f"{name} lacks {label}", url))
    if blocks := sorted(x for x in now.labels if x.startswith(labels.blocks_merge_prefix)):
        task = Task(pull.author or "its author", f"clear {blocks[0]} from {name}")
        return unmet(task, Evidence(f"{name} is labelled {', '.join(blocks)}", url))
    return met(Evidence(f"{name} has {labels.lgtm} and {labels.approved}", url))
