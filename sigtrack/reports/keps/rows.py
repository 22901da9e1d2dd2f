"""Make the row of one KEP in one release, with its checklists and pull requests."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from sigtrack.domain.entries import Note, of_kind
from sigtrack.domain.evidence import Evidence
from sigtrack.domain.items import Role, State
from sigtrack.domain.keps import disagreements, in_subprojects
from sigtrack.domain.keps.checklist.check import Standing
from sigtrack.domain.keps.checklist.flags import flags
from sigtrack.domain.keps.checklist.gates import GATES, PAPERWORK
from sigtrack.domain.keps.checklist.readiness import (
    Checklist,
    CheckResult,
    Readiness,
    Status,
    checklist,
    next_gate,
    only_gate,
    readiness,
)
from sigtrack.domain.keps.exception_requests import ExceptionRequest, Freeze
from sigtrack.domain.keps.facts import KepFacts
from sigtrack.domain.keps.links import KepPull
from sigtrack.domain.keps.metadata import KepStatus, Stage
from sigtrack.domain.keps.outcomes import judge
from sigtrack.domain.releases import Release
from sigtrack.domain.schedule import Phase, Schedule
from sigtrack.domain.wording import percent, with_full_stop
from sigtrack.reports.base import Subproject
from sigtrack.reports.forecast import UNLIKELY, kep_outlook
from sigtrack.reports.keps.signals import SignalRow
from sigtrack.reports.tables import (
    Column,
    Medium,
    kep_link,
    known,
    listed,
)


@dataclass(frozen=True, slots=True)
class PullRow:
    repo: str
    number: int
    url: str
    role: Role
    title: str | None  # None if it has not been fetched
    author: str | None
    state: State | None
    implements: bool  # as against only citing the KEP
    evidence: tuple[Evidence, ...]


@dataclass(frozen=True, slots=True)
class NoteRow:
    at: datetime
    author: str
    text: str
    id: str
    is_edited: bool


@dataclass(frozen=True, slots=True)
class CardRow:
    """This is what the release team's board says of a KEP."""

    status: str | None
    contact: str | None
    prr_status: str | None
    docs_status: str | None


@dataclass(frozen=True)
class KepRow:
    number: int
    title: str
    folder: str | None  # only if another KEP has the same number
    sig: str | None
    release: Release
    stage: Stage | None  # the one it aims at in this release
    latest_milestone: Release | None
    kep_status: KepStatus | None
    merged: bool  # false for one that exists only as an issue or an open pull request
    status: Status
    is_out: bool  # its release
    next_step: str
    doubt: str | None  # the part of `next_step` that says what is not known
    command: str | None  # the Prow command that takes the next step
    overridden_by: str | None
    deadline: Phase  # the deadline of `checks`
    checks: tuple[CheckResult, ...]
    checklists: tuple[Checklist, ...]
    flags: tuple[Evidence, ...]
    signals: tuple[SignalRow, ...]  # the signs of slip risk, strongest first
    disagreements: tuple[Evidence, ...]
    pull_requests: tuple[PullRow, ...]
    wrangler: str | None
    authors: tuple[str, ...]
    owners: tuple[str, ...]  # the people who answer for it
    approvers: tuple[str, ...]
    prr_approver: str | None
    exceptions: tuple[ExceptionRequest, ...]
    card: CardRow | None
    against_the_board: tuple[str, ...]  # what we find, where the card says otherwise
    people: tuple[str, ...]  # everyone with a part in it
    notes: tuple[NoteRow, ...]
    # That all of its open code merges by code freeze, and the same in words. None if withheld.
    merge_chance: float | None
    merge_outlook: str | None
    subproject: Subproject = None

    @property
    def status_label(self) -> str:
        return self.status.label_when(is_out=self.is_out)

    @property
    def is_unlikely(self) -> bool:
        return self.merge_chance is not None and self.merge_chance < UNLIKELY

    @property
    def explanation(self) -> str:
        """Return the next step to show beside the status, so that an override shows as one."""
        if not self.overridden_by:
            return self.next_step
        return f"{with_full_stop(self.next_step)} Set by {self.overridden_by}, as an override."

    @property
    def why_it_is_raised(self) -> str:
        """Return its status and next step, with its chance if that is poor."""
        odds = f", {percent(self.merge_chance or 0)} likely in time" if self.is_unlikely else ""
        return f"{self.status_label}{odds}. {self.explanation}"

    @property
    def contact(self) -> str | None:
        return self.card.contact if self.card else None

    @property
    def exception(self) -> ExceptionRequest | None:
        """Return the latest exception, unless its freeze was met and lies behind."""
        done = {x.deadline for x in self.checklists if x.passed and x.state is Standing.MET}
        live = [x for x in self.exceptions if not (x.freeze and x.freeze.phase in done)]
        return max(live, key=lambda x: list(Freeze).index(x.freeze or Freeze.PRR), default=None)

    @property
    def paperwork(self) -> tuple[CheckResult, ...]:
        """Return what enhancements freeze asks of its merged files."""
        lists = (x for x in self.checklists if x.deadline is Phase.ENHANCEMENTS_FREEZE)
        return tuple(check for each in lists for check in each.checks if check.name in PAPERWORK)

    @property
    def paperwork_lacks(self) -> str:
        lacking = (x for x in self.paperwork if x.state in (Standing.UNMET, Standing.UNKNOWN))
        said = dict.fromkeys(check.evidence[0].text for check in lacking)
        return " ".join(map(with_full_stop, said))

    @property
    def warnings(self) -> tuple[Evidence, ...]:
        return () if self.status is Status.MOVED else (*self.flags, *self.disagreements)


def gates_of(schedule: Schedule) -> list[Phase]:
    """Return the deadlines that have checks, in the order that they fall.

    Test freeze has code freeze's checks, so it shows only if apart.
    """
    scheduled = [deadline.name for deadline in schedule.deadlines if deadline.name in GATES]
    if schedule.at(Phase.TEST_FREEZE) == schedule.at(Phase.CODE_FREEZE):
        scheduled = [phase for phase in scheduled if phase is not Phase.TEST_FREEZE]
    return scheduled or [Phase.ENHANCEMENTS_FREEZE, Phase.CODE_FREEZE, Phase.DOCS_FREEZE]


def riskiest_first(row: KepRow) -> tuple[int, ...]:
    unmet = sum(check.task is not None for check in row.checks)
    return (list(Status).index(row.status), -unmet - len(row.flags), row.number)


def least_likely_first(row: KepRow) -> float:
    """Put the KEPs whose code is unlikely to merge in time first. The rest keep their order."""
    return (row.merge_chance or 0) if row.is_unlikely else 1


def tally(checks: Sequence[CheckResult]) -> str:
    states = [x.state for x in checks if x.state is not Standing.NOT_APPLICABLE]
    unmet, met = states.count(Standing.UNMET), states.count(Standing.MET)
    if unmet or met == len(states):
        left = "to do" if any(check.task for check in checks) else "unmet"
        return f"{unmet} {left}" if unmet else "Done" if met else "Not needed"
    return f"{met} done, {len(states) - met} unknown" if met else "Unknown"


def least_ready_first(checks: Sequence[CheckResult]) -> list[int]:
    states = [check.state for check in checks]
    return [-states.count(Standing.UNMET), -states.count(Standing.UNKNOWN)]


KEP_COLUMNS: tuple[Column[KepRow], ...] = (
    Column("KEP", lambda row: kep_link(row.number, row.subproject)),
    Column("Title", lambda row: row.title),
    Column("SIG", lambda row: known(row.sig), Medium.EXPORT),
    Column("Stage", lambda row: known(row.stage), Medium.EXPORT),
    Column("Status", lambda row: row.status_label, Medium.EXPORT, sort_key=riskiest_first),
    Column("Deadline", lambda row: row.deadline.label, Medium.EXPORT),
    Column("Next step", lambda row: row.explanation),
    Column("Wrangler", lambda row: row.wrangler, Medium.EXPORT),
    Column("Exception", lambda row: listed(row.exceptions), Medium.SPREADSHEET),
    Column(
        "Checks",
        lambda row: tally(row.checks),
        Medium.SPREADSHEET,
        sort_key=lambda row: least_ready_first(row.checks),
    ),
    Column(
        "Paperwork",
        lambda row: tally(row.paperwork),
        Medium.SPREADSHEET,
        sort_key=lambda row: least_ready_first(row.paperwork),
    ),
    Column("Paperwork lacks", lambda row: row.paperwork_lacks, Medium.SPREADSHEET),
    Column("Chance that its code merges", lambda row: row.merge_chance, Medium.SPREADSHEET),
    Column("Approvers", lambda row: listed(row.approvers), Medium.SPREADSHEET),
    Column("Contact", lambda row: row.contact, Medium.SPREADSHEET),
    Column("On the board", lambda row: row.card.status if row.card else None, Medium.SPREADSHEET),
)

# With nothing from GitHub, the paperwork is most of what there is to say.
KEP_COLUMNS_FROM_GIT = tuple(
    replace(x, media=Medium.EXPORT) if x.key.startswith("paperwork") else x for x in KEP_COLUMNS
)

_OF_KUBERNETES = {
    "Wrangler",
    "Exception",
    "Paperwork",
    "Paperwork lacks",
    "Contact",
    "On the board",
}
SUBPROJECT_KEP_COLUMNS = tuple(x for x in KEP_COLUMNS if x.heading not in _OF_KUBERNETES)


def kep_row(facts: KepFacts, chosen: Phase | None, signals: tuple[SignalRow, ...] = ()) -> KepRow:
    attempt, as_of, kep = facts.attempt, facts.as_of, facts.attempt.kep
    shown = [only_gate(attempt.schedule)] if kep.subproject else gates_of(attempt.schedule)
    verdict, judged, lists = _assess(facts, chosen, shown)
    is_live = verdict.status is not Status.MOVED and not facts.is_over
    metadata = kep.metadata or kep.latest_metadata
    card, ahead = facts.card, kep_outlook(facts) if is_live else None
    return KepRow(
        number=kep.number,
        title=kep.title,
        folder=kep.own_folder,
        sig=next(iter(attempt.owners(as_of)), None),
        release=attempt.release,
        stage=facts.stage,
        latest_milestone=metadata.latest_milestone if metadata else None,
        kep_status=metadata.status if metadata else None,
        merged=kep.file is not None,
        status=verdict.status,
        is_out=facts.is_over,
        next_step=verdict.next_step,
        doubt=verdict.doubt,
        command=verdict.command,
        overridden_by=verdict.overridden_by,
        deadline=judged.deadline,
        checks=judged.checks,
        checklists=tuple(lists[phase] for phase in shown),
        flags=tuple(flags(facts, lists)) if is_live else (),
        signals=signals if is_live else (),
        disagreements=tuple(in_subprojects.disagreements(facts))
        if kep.subproject
        else (
            *disagreements.about_the_owner(kep, as_of),
            *disagreements.about_the_stage(facts),
            *disagreements.about_the_release(attempt, as_of),
        ),
        pull_requests=tuple(map(pull_row, facts.links)),
        wrangler=facts.wrangler,
        authors=metadata.authors if metadata else (),
        owners=tuple(facts.owners),
        approvers=attempt.approvers,
        prr_approver=facts.prr_approver,
        exceptions=attempt.exceptions,
        card=CardRow(card.status, card.contact, card.prr_status, card.docs_status)
        if card
        else None,
        against_the_board=tuple(disagreements.with_the_board(facts, verdict.status, lists)),
        people=_people(facts),
        notes=tuple(
            NoteRow(note.at, note.author, note.content.text, note.id, note.is_edited)
            for note in of_kind(facts.entries, Note)
        ),
        merge_chance=ahead[0].chance if ahead else None,
        merge_outlook=ahead[0].by(ahead[1]) if ahead else None,
        subproject=kep.subproject,
    )


def kep_status(facts: KepFacts) -> Status:
    """Return the status that the KEP's row would have.

    Only an exception lets a deadline that has passed matter.
    """
    attempt = facts.attempt
    verdict, _, _ = _assess(facts, None, gates_of(attempt.schedule) if attempt.exceptions else [])
    return verdict.status


def _assess(
    facts: KepFacts, chosen: Phase | None, others: Sequence[Phase]
) -> tuple[Readiness, Checklist, dict[Phase, Checklist]]:
    """Return the KEP's readiness, the checklist that decided it, and all that were made."""
    schedule, as_of = facts.attempt.schedule, facts.as_of
    if facts.attempt.kep.subproject:
        only = checklist(facts, only_gate(schedule))
        return readiness(facts, judge(facts), only, {}), only, {only.deadline: only}
    deadline = chosen or next_gate(schedule, as_of)
    phases = dict.fromkeys((*others, deadline, Phase.ENHANCEMENTS_FREEZE, Phase.CODE_FREEZE))
    lists = {phase: checklist(facts, phase) for phase in phases}
    # A KEP on an exception is still working towards the deadline that the others have passed.
    running = [
        each
        for each in lists.values()
        if each.extended and not each.passed and each.state is Standing.UNMET
        if schedule.has_passed(each.deadline, as_of)
    ]
    judged = running[-1] if running and not chosen else lists[deadline]
    return readiness(facts, judge(facts), judged, lists), judged, lists


def pull_row(link: KepPull) -> PullRow:
    return PullRow(
        repo=link.ref.repo,
        number=link.ref.number,
        url=link.ref.url,
        role=link.role,
        title=link.item.snapshot.title if link.item else None,
        author=link.item.author if link.item else None,
        state=link.state,
        implements=link.implements,
        evidence=tuple({fact.text: fact for c in link.claims if (fact := c.evidence)}.values()),
    )


def _people(facts: KepFacts) -> tuple[str, ...]:
    kep, named = facts.attempt.kep, list[str | None]()
    if metadata := kep.latest_metadata:
        named += (*metadata.authors, *metadata.reviewers, *metadata.approvers)
    if kep.issue:
        named += kep.issue.spans[-1].snapshot.assignees
    named += (facts.wrangler, facts.prr_approver, facts.card.contact if facts.card else None)
    for link in facts.links:
        if link.item and link.item.is_open:
            named += (link.item.author, *link.item.snapshot.assignees)
    return tuple(sorted({login.lower() for login in named if login}))
