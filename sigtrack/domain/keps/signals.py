"""A signal is a sign that a KEP may miss its release. To add one, write its function and list it
here.

The definitions were fixed before any was measured. Tuning one against the backtest would make its
record a fit and no longer a test, so give a changed definition a new name.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.items import Event, Role
from sigtrack.domain.keps.attempts import aims_at, stage_for
from sigtrack.domain.keps.checklist import documents
from sigtrack.domain.keps.checklist.check import Standing, all_of
from sigtrack.domain.keps.checklist.pulls import feature_code
from sigtrack.domain.keps.facts import KepFacts
from sigtrack.domain.keps.metadata import Stage
from sigtrack.domain.reviews.api_review import ApiState
from sigtrack.domain.schedule import Phase
from sigtrack.domain.times import format_day
from sigtrack.domain.triage.lanes import is_wip

LAST_MINUTE = timedelta(days=2)
UNTOUCHED = timedelta(weeks=8)
SILENCE = timedelta(days=14)
# A poll always trails the clock a little. Beyond this, silence may be ours and not the owners'.
_POLL_LAG = timedelta(days=1)

_README_AND_PRR = (
    documents.prr_approval,
    documents.prr_questionnaire,
    documents.test_plan,
    documents.graduation_criteria,
    documents.version_skew,
)


@dataclass(frozen=True)
class SignalInput:
    facts: KepFacts
    recent: tuple[Event, ...]  # on its issue and pull requests, within SILENCE


@dataclass(frozen=True, slots=True)
class SignalResult:
    fired: bool | None  # None if it cannot be known
    why: str = ""  # completes "Slip risk: …"


CLEAR = SignalResult(fired=False)
UNKNOWN = SignalResult(fired=None)


def _fired(why: str) -> SignalResult:
    return SignalResult(fired=True, why=why)


def slipped_before(case: SignalInput) -> SignalResult:
    attempt, stage = case.facts.attempt, case.facts.stage
    kep, previous = attempt.kep, attempt.release + -1
    if kep.latest_metadata is None or stage is None:
        return UNKNOWN
    was_due = any(
        aims_at(revision.content, previous) and stage_for(revision.content, previous) is stage
        for revision in kep.revisions
    )
    # A second alpha or beta keeps the stage's first milestone, so it is no slip.
    has_moved = kep.latest_metadata.milestones.get(stage, attempt.release) > previous
    return _fired(f"slipped from {previous}") if was_due and has_moved else CLEAR


def alpha(case: SignalInput) -> SignalResult:
    if case.facts.stage is None:
        return UNKNOWN
    return _fired("it is an alpha") if case.facts.stage is Stage.ALPHA else CLEAR


def aimed_late(case: SignalInput) -> SignalResult:
    attempt = case.facts.attempt
    freeze = attempt.schedule.at(Phase.ENHANCEMENTS_FREEZE)
    aimed = [each.at for each in attempt.kep.revisions if aims_at(each.content, attempt.release)]
    if freeze is None or not aimed:
        return UNKNOWN
    if aimed[0] < freeze - LAST_MINUTE:
        return CLEAR
    return _fired(f"aimed at {attempt.release} only on {format_day(aimed[0])}")


def paperwork_unmet(case: SignalInput) -> SignalResult:
    facts = case.facts
    if facts.merged is None:
        return UNKNOWN
    result = all_of(check(facts, facts.merged) for check in _README_AND_PRR)
    if result.state is Standing.UNMET:
        return _fired("its README or PRR is incomplete")
    return UNKNOWN if result.state is Standing.UNKNOWN else CLEAR


def untouched(case: SignalInput) -> SignalResult:
    merged = case.facts.merged
    files = (merged.metadata, merged.readme, merged.prr) if merged else ()
    edits = [file.at for file in files if file]
    if not edits or (merged and merged.unreadable):
        return UNKNOWN
    if case.facts.as_of - max(edits) < UNTOUCHED:
        return CLEAR
    return _fired(f"its files last changed on {format_day(max(edits))}")


def owners_silent(case: SignalInput) -> SignalResult:
    facts = case.facts
    issue, owners = facts.attempt.kep.issue, _owners(facts)
    if not issue or not owners or issue.estimated:
        return UNKNOWN
    if issue.known_through < facts.as_of - _POLL_LAG:
        return UNKNOWN
    pulls = [link.item for link in facts.links if link.item]
    acts: list[datetime] = [issue.spans[0].start]
    acts += (event.at for event in case.recent if (event.actor or "").lower() in owners)
    acts += (pull.created_at for pull in pulls if (pull.author or "").lower() in owners)
    if facts.as_of - max(acts) < SILENCE:
        return CLEAR
    if any(link.state is None for link in facts.links):
        return UNKNOWN
    return _fired(f"its owners have been silent for {SILENCE.days} days")


def no_code(case: SignalInput) -> SignalResult:
    if not _code_is_known(case.facts):
        return UNKNOWN
    return CLEAR if feature_code(case.facts) else _fired("no code pull request is linked")


def api_review_not_asked(case: SignalInput) -> SignalResult:
    facts = case.facts

    def read(pull: ItemAsOf) -> SignalResult:
        review = facts.api_reviews.get(pull.ref)
        if review is None:
            return CLEAR if facts.files[pull.ref].is_complete else UNKNOWN
        if review.state is ApiState.NOT_REQUESTED:
            return _fired(f"API review of #{pull.ref.number} has not been asked for")
        return CLEAR

    return _of_open_code(facts, read)


def code_wip(case: SignalInput) -> SignalResult:
    def read(pull: ItemAsOf) -> SignalResult:
        if is_wip(pull.snapshot, case.facts.labels):
            return _fired(f"#{pull.ref.number} is still WIP")
        return CLEAR

    return _of_open_code(case.facts, read)


def _owners(facts: KepFacts) -> set[str]:
    kep = facts.attempt.kep
    logins = [link.item.author for link in feature_code(facts) if link.item]
    logins += kep.latest_metadata.authors if kep.latest_metadata else ()
    logins += kep.issue.spans[-1].snapshot.assignees if kep.issue else ()
    return {login.lower() for login in logins if login}


def _code_is_known(facts: KepFacts) -> bool:
    """Git shows only code that merged, so going by it would judge only the KEPs that did well."""
    return facts.attempt.kep.issue is not None and Role.CODE in facts.polled


def _of_open_code(facts: KepFacts, read: Callable[[ItemAsOf], SignalResult]) -> SignalResult:
    if not _code_is_known(facts):
        return UNKNOWN
    links = feature_code(facts)
    readings = [read(link.item) for link in links if link.item and link.item.is_open]
    if fired := next((reading for reading in readings if reading.fired), None):
        return fired
    return UNKNOWN if UNKNOWN in readings or any(x.state is None for x in links) else CLEAR


SIGNALS: dict[str, Callable[[SignalInput], SignalResult]] = {
    "slipped_before": slipped_before,
    "alpha": alpha,
    "aimed_late": aimed_late,
    "paperwork_unmet": paperwork_unmet,
    "untouched": untouched,
    "owners_silent": owners_silent,
    "no_code": no_code,
    "api_review_not_asked": api_review_not_asked,
    "code_wip": code_wip,
}
