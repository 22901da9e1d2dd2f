"""Turn a KEP's checks into the status that its wrangler reports."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from sigtrack.domain.entries import StatusOverride, latest
from sigtrack.domain.evidence import Evidence
from sigtrack.domain.keps import record
from sigtrack.domain.keps.attempts import Attempt
from sigtrack.domain.keps.checklist.check import Standing, Task, first_task, worst
from sigtrack.domain.keps.checklist.gates import ADMISSION, FOR_SUBPROJECTS, GATES, run
from sigtrack.domain.keps.exception_requests import Freeze, Verdict
from sigtrack.domain.keps.facts import KepFacts
from sigtrack.domain.keps.outcomes import Judgement, Outcome
from sigtrack.domain.schedule import Phase, Schedule
from sigtrack.domain.times import end_of_day_anywhere
from sigtrack.domain.wording import Labelled, with_full_stop

_AFTERMATH = timedelta(weeks=1)
_EXTENDED_BY = {
    Phase.PRR_FREEZE: (Freeze.PRR, Freeze.ENHANCEMENTS),
    Phase.ENHANCEMENTS_FREEZE: (Freeze.ENHANCEMENTS,),
    Phase.CODE_FREEZE: (Freeze.CODE,),
    Phase.TEST_FREEZE: (Freeze.CODE,),
    Phase.DOCS_FREEZE: (Freeze.DOCS,),
}
# The release team's file gives no new date, so the next step of the cycle bounds the exception.
_LATEST = {Freeze.PRR: Phase.ENHANCEMENTS_FREEZE, Freeze.ENHANCEMENTS: Phase.CODE_FREEZE}


class Status(Labelled):
    """The riskiest status comes first."""

    AT_RISK = "at_risk"
    WAITING = "waiting"
    UNKNOWN = "unknown"
    TRACKED = "tracked"
    MOVED = "moved"

    @classmethod
    def _missing_(cls, value: object) -> "Status | None":
        """Take the words that the pages use, too."""
        return {"dropped": cls.MOVED, "shipped": cls.TRACKED}.get(str(value))

    @property
    def label(self) -> str:
        return "Dropped" if self is Status.MOVED else super().label

    def label_when(self, *, is_out: bool) -> str:
        """Once the release is out, only a KEP that shipped is still tracked."""
        return "Shipped" if is_out and self is Status.TRACKED else self.label


@dataclass(frozen=True, slots=True)
class CheckResult:
    name: str
    label: str
    state: Standing
    evidence: tuple[Evidence, ...]
    task: Task | None


@dataclass(frozen=True, slots=True)
class Checklist:
    deadline: Phase
    due: datetime | None
    due_on: date | None  # the published day, which can be the one before
    extended: bool  # a granted exception moved the deadline
    passed: bool
    is_current: bool  # it is ahead, or passed so lately that people still act on it
    state: Standing
    checks: tuple[CheckResult, ...]


@dataclass(frozen=True, slots=True)
class Readiness:
    status: Status
    next_step: str
    overridden_by: str | None = None
    command: str | None = None
    doubt: str | None = None  # what is missing, if the status is unknown


def next_gate(schedule: Schedule, as_of: datetime) -> Phase:
    """Return the next deadline that has checks, or the last once all have passed.

    With no schedule, it is the first that every release has.
    """
    gates = [deadline for deadline in schedule.deadlines if deadline.name in GATES]
    ahead = [deadline for deadline in gates if deadline.at >= as_of] or gates[-1:]
    return ahead[0].name if ahead else Phase.ENHANCEMENTS_FREEZE


def only_gate(schedule: Schedule) -> Phase:
    """Return the one deadline by which a subproject's KEPs are checked."""
    return Phase.CODE_FREEZE if schedule.get(Phase.CODE_FREEZE) else Phase.RELEASE


def checklist(facts: KepFacts, deadline: Phase) -> Checklist:
    judged = facts.at_freezes.get(deadline, facts)
    is_history = facts.is_over or judged is not facts  # so nothing is left to do about it
    checks = tuple(
        CheckResult(
            x.name, x.label, result.state, result.evidence, None if is_history else result.task
        )
        for x in (FOR_SUBPROJECTS if facts.attempt.kep.subproject else GATES[deadline])
        if (result := run(x, judged))
    )
    due = due_at(facts, deadline)
    published = next((x.date for x in facts.attempt.schedule.deadlines if x.at == due), None)
    return Checklist(
        deadline=deadline,
        due=due,
        # An exception's day ends AoE.
        due_on=published or (due and (due - timedelta(days=1)).date()),
        extended=_extension(facts, deadline) is not None,
        passed=due is not None and due < facts.as_of,
        is_current=not is_history and (due is None or facts.as_of < due + _AFTERMATH),
        state=worst(check.state for check in checks),
        checks=checks,
    )


def due_at(facts: KepFacts, deadline: Phase) -> datetime | None:
    return _extension(facts, deadline) or facts.attempt.schedule.at(deadline)


def has_left(facts: KepFacts, judgement: Judgement) -> bool:
    """Tell whether it was dropped, which takes no checklist to know."""
    override = _override(facts, judgement)
    return override.status is Status.MOVED if override else judgement.is_out


def _override(facts: KepFacts, judgement: Judgement) -> Readiness | None:
    """An override that keeps a KEP in lapses when the KEP leaves, or when the release is out."""
    entry = latest(facts.entries, StatusOverride)
    if entry is None or not can_be_set(status := Status(entry.content.status), facts.attempt):
        return None
    if status is Status.MOVED:
        has_lapsed = not judgement.is_out  # its outcome was corrected
    else:
        has_left_since = any(fact.at and fact.at > entry.at for fact in judgement.evidence)
        has_lapsed = facts.is_over or (judgement.is_out and has_left_since)
    return None if has_lapsed else Readiness(status, entry.content.reason, entry.author)


def readiness(
    facts: KepFacts, judgement: Judgement, judged: Checklist, lists: Mapping[Phase, Checklist]
) -> Readiness:
    """Work out a KEP's status. In Kubernetes, `lists` must include enhancements and code freeze."""
    if override := _override(facts, judgement):
        return override
    why = with_full_stop(judgement.evidence[0].text)
    if judgement.is_out:
        return Readiness(Status.MOVED, why)
    if facts.is_over:
        if judgement.outcome is Outcome.SHIPPED:
            proof = f" {why}" if judgement.corrected_by or facts.attempt.kep.subproject else ""
            return Readiness(Status.TRACKED, f"Shipped in {facts.attempt.release}.{proof}")
        return Readiness(Status.UNKNOWN, why, doubt=why)
    if facts.attempt.kep.subproject:
        return _by_its_checks(facts, judged)

    if judged.deadline not in (Phase.PRR_FREEZE, Phase.ENHANCEMENTS_FREEZE):
        admission = lists[Phase.ENHANCEMENTS_FREEZE]
        if task := first_task(check for check in admission.checks if check.name in ADMISSION):
            return _with_task(task, admission)
    # Finished docs do not make up for code that missed its freeze.
    code = lists[Phase.CODE_FREEZE]
    is_later = judged.due is not None and code.due is not None and judged.due > code.due
    if is_later and code.passed and code.state in (Standing.UNMET, Standing.UNKNOWN):
        judged = code if code.state is Standing.UNMET or judged.state is Standing.MET else judged
    return _by_its_checks(facts, judged)


def _by_its_checks(facts: KepFacts, judged: Checklist) -> Readiness:
    if task := first_task(judged.checks):
        return _with_task(task, judged)
    if doubt := next((c for c in judged.checks if c.state is Standing.UNKNOWN), None):
        passed = sum(check.state is Standing.MET for check in judged.checks)
        needed = sum(check.state is not Standing.NOT_APPLICABLE for check in judged.checks)
        lead = f"{passed} of {needed} checks are met. " if passed else ""
        why = f"{doubt.evidence[0].text}."
        return Readiness(Status.UNKNOWN, f"{lead}{why}", doubt=why)
    if judged.deadline is Phase.PRR_FREEZE and (asked := facts.awaited_prr):
        step = f"Ready for PRR freeze. #{asked.ref.number} waits for {facts.prr_approver}’s review."
        return Readiness(Status.WAITING, step)
    goal = facts.attempt.release if judged.deadline is Phase.RELEASE else judged.deadline.phrase
    return Readiness(Status.TRACKED, f"Nothing is left to do for {goal}.")


def can_be_set(status: Status, attempt: Attempt) -> bool:
    """Nobody's word makes a KEP look well while the release team's refusal stands."""
    of_docs = {request.status for request in attempt.exceptions if request.freeze is Freeze.DOCS}
    lacks_docs = Verdict.REJECTED in of_docs and Verdict.APPROVED not in of_docs
    return status in (Status.AT_RISK, Status.MOVED) or not (
        lacks_docs or any(record.refused(attempt))
    )


def _with_task(task: Task, checks: Checklist) -> Readiness:
    if checks.passed:
        late = f"{task} {checks.deadline.label} has passed."
        return Readiness(Status.AT_RISK, late, command=task.command)
    status = Status.AT_RISK if task.is_own else Status.WAITING
    return Readiness(status, str(task), command=task.command)


def _extension(facts: KepFacts, deadline: Phase) -> datetime | None:
    schedule = facts.attempt.schedule
    granted = [
        request
        for request in facts.attempt.exceptions
        if request.freeze in _EXTENDED_BY.get(deadline, ()) and request.status is Verdict.APPROVED
    ]
    if days := [request.until for request in granted if request.until]:
        moved = end_of_day_anywhere(max(days))
        return max(moved, schedule.at(deadline) or moved)
    bounds = (schedule.at(_LATEST.get(x.freeze, Phase.RELEASE)) for x in granted if x.freeze)
    return max(filter(None, bounds), default=None)
