"""Work out how far a KEP got in a release, how it left if it did, and where it is counted."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from sigtrack.domain.items import Event, EventType
from sigtrack.domain.keps.attempts import Attempt
from sigtrack.domain.keps.exception_requests import Freeze, Verdict
from sigtrack.domain.keps.facts import KepFacts
from sigtrack.domain.keps.outcomes import Judgement, Outcome
from sigtrack.domain.prow import COMMAND_TAKES
from sigtrack.domain.retro.history import JudgedAttempt
from sigtrack.domain.rules import Activity
from sigtrack.domain.schedule import Phase

# The release team sweeps out what missed a freeze in the days after it.
_SWEEP = timedelta(days=7)
_FREEZES = (
    Phase.PRR_FREEZE,
    Phase.ENHANCEMENTS_FREEZE,
    Phase.CODE_FREEZE,
    Phase.TEST_FREEZE,
    Phase.DOCS_FREEZE,
)
_REMOVING_COMMANDS = ("/milestone", "/remove-label")


class Remover(StrEnum):
    SIG = "sig"
    RELEASE_TEAM = "release_team"
    UNKNOWN = "unknown"

    @property
    def label(self) -> str:
        return {
            Remover.SIG: "Deferred by the SIG",
            Remover.RELEASE_TEAM: "Removed by the release team",
        }.get(self, "Did not ship")


@dataclass(frozen=True, slots=True)
class Reach:
    """A step is None where the evidence does not say, or the freeze is still to come."""

    tracked: bool | None  # it came through enhancements freeze
    at_code_freeze: bool | None  # it came through code freeze


@dataclass(frozen=True, slots=True)
class Exit:
    at: datetime | None
    by: Remover
    login: str | None = None
    freeze: Phase | None = None  # the freeze that dropped the KEP

    @property
    def label(self) -> str:
        return f"{self.by.label} at {self.freeze.phrase}" if self.freeze else self.by.label


def reach(facts: KepFacts, judgement: Judgement) -> Reach:
    attempt, as_of = facts.attempt, facts.as_of
    enhancements, code = (
        attempt.schedule.at(p) for p in (Phase.ENHANCEMENTS_FREEZE, Phase.CODE_FREEZE)
    )
    asked = {(request.freeze, request.status) for request in attempt.exceptions}
    if judgement.outcome is Outcome.SHIPPED or (Freeze.CODE, Verdict.APPROVED) in asked:
        return Reach(tracked=True, at_code_freeze=True)
    if any(freeze is Freeze.CODE for freeze, _ in asked):
        is_out = (Freeze.CODE, Verdict.REJECTED) in asked or judgement.outcome is Outcome.MISSED
        return Reach(tracked=True, at_code_freeze=False if is_out else None)
    if not enhancements or not code or as_of < enhancements:
        return Reach(None, None)
    if opt_in := attempt.opt_in:
        left = opt_in.removed_at
        if opt_in.at > code or (left and left <= enhancements + _SWEEP):
            return Reach(tracked=False, at_code_freeze=False)
        is_out = left is not None and left <= code + _SWEEP
        return Reach(
            tracked=True, at_code_freeze=None if as_of < code and not is_out else not is_out
        )
    was_refused = bool(asked) and asked <= {
        (x, Verdict.REJECTED) for x in (Freeze.PRR, Freeze.ENHANCEMENTS)
    }
    if was_refused or (attempt.kep.issue and not attempt.kep.issue.estimated):
        return Reach(tracked=False, at_code_freeze=False)
    left = _first_word(judgement)
    return Reach(
        tracked=False if left and left <= enhancements else None,
        at_code_freeze=False if left and left < code else None,
    )


def exit_of(
    facts: KepFacts,
    judgement: Judgement,
    issue_events: Collection[Event],
    leads: Collection[str],
    activity: Activity,
) -> Exit | None:
    if judgement.outcome is not Outcome.MISSED:
        return None
    attempt = facts.attempt
    at = attempt.opt_in.removed_at if attempt.opt_in else None
    if at is None:
        return _exit_by_git(facts, judgement)
    nearby = [event for event in issue_events if abs(event.at - at) <= COMMAND_TAKES]
    login = _remover(nearby, at, activity)
    metadata = attempt.kep.latest_metadata
    ours = (*leads, *metadata.authors, *metadata.approvers) if metadata else leads
    if login and login.lower() in map(str.lower, ours):
        return Exit(at, Remover.SIG, login)
    untracked = (EventType.LABELED, facts.labels.not_tracked.lower())
    freeze = _swept_by(attempt, at) or _refused_at(attempt)
    if freeze or any((event.type, event.subject.lower()) == untracked for event in nearby):
        return Exit(at, Remover.RELEASE_TEAM, login, freeze)
    return Exit(at, Remover.UNKNOWN, login)


def _swept_by(attempt: Attempt, at: datetime) -> Phase | None:
    """Return the freeze whose sweep covers the moment.

    Where the weeks after two freezes overlap, it is the later that has a sweep of its own.
    """
    due = {phase: attempt.schedule.at(phase) for phase in _FREEZES}
    recent = [phase for phase, then in due.items() if then and then <= at <= then + _SWEEP]
    return next(
        (phase for phase in reversed(recent) if phase is not Phase.TEST_FREEZE),
        next(iter(recent), None),
    )


def _refused_at(attempt: Attempt) -> Phase | None:
    refused = [
        request.freeze for request in attempt.exceptions if request.status is Verdict.REJECTED
    ]
    return refused[-1].phase if refused and refused[-1] else None


def _remover(nearby: list[Event], at: datetime, activity: Activity) -> str | None:
    """Prow acts on a comment, so its author is the one who decided."""
    acts = [
        event.actor
        for event in nearby
        if event.at <= at and event.actor and not activity.is_robot(event.actor)
        if event.type in (EventType.DEMILESTONED, EventType.UNLABELED)
        or any(command in event.text for command in _REMOVING_COMMANDS)
    ]
    return acts[-1] if acts else None


def _exit_by_git(facts: KepFacts, judgement: Judgement) -> Exit:
    attempt, at = facts.attempt, _first_word(judgement)
    if any(request.status is Verdict.REJECTED for request in attempt.exceptions):
        return Exit(at, Remover.RELEASE_TEAM, freeze=_refused_at(attempt))
    if at and not attempt.schedule.has_passed(Phase.CODE_FREEZE, at):
        return Exit(at, Remover.SIG)
    # kep.yaml records a slip weeks after it happened.
    return Exit(None, Remover.UNKNOWN)


def _first_word(judgement: Judgement) -> datetime | None:
    if judgement.outcome is not Outcome.MISSED or judgement.corrected_by:
        return None
    return min((fact.at for fact in judgement.evidence if fact.at), default=None)


class Figure(StrEnum):
    """Every count of a release's KEPs is one of these. Each value is also the key of its list."""

    PROPOSED = "proposed"
    CARRIED_OVER = "carried_over"
    TRACKED = "tracked"
    TRACKED_UNKNOWN = "tracked_unknown"
    TRACKED_AHEAD = "tracked_ahead"
    PASSED = "code_freeze"
    PASSED_UNKNOWN = "code_freeze_unknown"
    PASSED_AHEAD = "code_freeze_ahead"
    SHIPPED = "shipped"
    MISSED = "missed"
    IN_PROGRESS = "in_progress"
    UNKNOWN = "unknown"


# For each step of the funnel: those that reached it, that may have, and that may yet.
TRACKING = (Figure.TRACKED, Figure.TRACKED_UNKNOWN, Figure.TRACKED_AHEAD)
PASSING = (Figure.PASSED, Figure.PASSED_UNKNOWN, Figure.PASSED_AHEAD)
SHIPPING = (Figure.SHIPPED, Figure.UNKNOWN, Figure.IN_PROGRESS)


def figures_of(judged: JudgedAttempt) -> tuple[Figure, ...]:
    """Return the figures in which an attempt counts."""
    found = [Figure.PROPOSED, *([Figure.CARRIED_OVER] if judged.is_carried_over else [])]
    got = reach(judged.facts, judged.judgement)
    for is_reached, freeze, (reached, unknown, ahead) in (
        (got.tracked, Phase.ENHANCEMENTS_FREEZE, TRACKING),
        (got.at_code_freeze, Phase.CODE_FREEZE, PASSING),
    ):
        if is_reached:
            found.append(reached)
        elif is_reached is None:
            # Before its freeze, a step is not unknown. It is still to come.
            is_over = judged.attempt.schedule.has_passed(freeze, judged.facts.as_of)
            found.append(unknown if is_over or judged.outcome is not Outcome.IN_PROGRESS else ahead)
    return (*found, Figure(judged.outcome))
