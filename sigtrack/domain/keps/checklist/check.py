from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from sigtrack.domain.evidence import Evidence


class Standing(StrEnum):
    """The worst standing comes first."""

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
    task: Task | None = None  # set only if the check is unmet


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
