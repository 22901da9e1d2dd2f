"""A SIG's plan says what could go into the next release, what is accepted, and who carries it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Literal

from django.conf import settings

from sigtrack.domain.entries import Entry, PlanDecision, Priority
from sigtrack.domain.keps.attempts import Attempt
from sigtrack.domain.keps.checklist.readiness import has_left
from sigtrack.domain.keps.kep import Kep
from sigtrack.domain.keps.metadata import GRADUATION, KepStatus, Stage
from sigtrack.domain.keps.outcomes import Outcome
from sigtrack.domain.keps.planning import Ground, PastTry, Reason, grounds, lacks_a_tech_lead
from sigtrack.domain.releases import Release
from sigtrack.domain.retro.funnel import Figure
from sigtrack.domain.retro.history import JudgedAttempt, stages_reached
from sigtrack.domain.schedule import Phase
from sigtrack.reports.base import Report
from sigtrack.reports.coverage import WITH_THE_WEBSITE, is_from_git_alone, source_gaps
from sigtrack.reports.keps.loads import LOAD_COLUMNS, RELEASES_COMPARED, Load, loads
from sigtrack.reports.releases import Releases
from sigtrack.reports.retro.outcomes import Histories, tally
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import Column, Medium, Table, command, kep_link, known, listed
from sigtrack.store import entries
from sigtrack.store.keps import documents, keps

Decision = Literal["accepted", "undecided", "declined"]

_DECISIONS: tuple[Decision, ...] = ("accepted", "undecided", "declined")
_PRIORITIES = ("high", "medium", "low", None)
_NODE_RULE = ("node", Release(1, 36), "sig-node-tech-leads")


@dataclass(frozen=True)
class Candidate:
    number: int
    title: str
    folder: str | None  # only if another KEP has the same number
    sig: str | None
    stage: Stage | None
    reasons: tuple[Reason, ...]
    why: tuple[str, ...]
    record: tuple[PastTry, ...]  # in the releases compared, oldest first
    approvers: tuple[str, ...]  # the plan's, or else kep.yaml's
    approver_groups: tuple[str, ...]  # aliases that kep.yaml names instead of people
    assigned_reviewers: tuple[str, ...]
    assigned_approvers: tuple[str, ...]
    prr_approver: str | None  # the approver for the stage, or else for the last stage that has one
    decision: Decision
    priority: Priority | None
    chosen_approver: str | None
    reason: str | None  # the reason for the decision
    is_in: bool  # accepted, or aimed at the release and undecided
    decided_by: str | None
    entry_id: str | None
    is_edited: bool
    problems: tuple[str, ...]  # where GitHub or the SIG's rule differs from the plan
    command: str | None  # the Prow commands that bring the tracking issue in line

    @property
    def named(self) -> tuple[str, ...]:
        return (*self.approvers, *self.approver_groups)


@dataclass(frozen=True, slots=True)
class PastRelease:
    release: Release
    proposed: int
    shipped: int
    unknown: int


_COLUMNS: tuple[Column[Candidate], ...] = (
    Column("KEP", lambda row: kep_link(row.number)),
    Column("Title", lambda row: row.title),
    Column("Stage", lambda row: known(row.stage), Medium.EXPORT),
    Column("Why", lambda row: "; ".join(row.why)),
    Column(
        "Record",
        lambda row: listed(
            f"{x.release} {x.stage or ''} {x.outcome.label.lower()}" for x in row.record
        ),
        Medium.SPREADSHEET,
    ),
    Column("Approver", lambda row: listed(row.named)),
    Column("Assigned reviewers", lambda row: listed(row.assigned_reviewers), Medium.SPREADSHEET),
    Column("Assigned approvers", lambda row: listed(row.assigned_approvers), Medium.SPREADSHEET),
    Column("PRR approver", lambda row: row.prr_approver, Medium.SPREADSHEET),
    Column("Decision", lambda row: row.decision, sort_key=lambda row: _rank(row)),
    Column("Priority", lambda row: row.priority, Medium.EXPORT),
    Column("Reason", lambda row: row.reason, Medium.EXPORT),
    Column("To settle", lambda row: "; ".join(row.problems), Medium.EXPORT),
    Column("Command", lambda row: command(row.command), Medium.SPREADSHEET),
)
_PAST_COLUMNS: tuple[Column[PastRelease], ...] = (
    Column("Release", lambda row: str(row.release)),
    Column("Proposed", lambda row: row.proposed, is_number=True),
    Column("Shipped", lambda row: row.shipped, is_number=True),
    Column("Unknown", lambda row: row.unknown, is_number=True),
)


@dataclass(frozen=True, kw_only=True)
class PlanReport(Report):
    sig: str
    release: Release | None
    is_open: bool  # the release is not out
    from_git_alone: bool
    size: int | None  # accepted, or aimed at it and undecided; None if the KEPs are unread
    candidates: tuple[Candidate, ...]
    approvers: tuple[Load, ...]
    free_approvers: tuple[Load, ...]  # the tech leads and last release's regulars, with no KEP
    tech_leads: str | None  # the alias of the SIG's rule
    tech_leads_known: bool
    past: tuple[PastRelease, ...]

    @property
    def accepted(self) -> int:
        return sum(each.decision == "accepted" for each in self.candidates)

    @property
    def undecided(self) -> int:
        return sum(each.decision == "undecided" for each in self.candidates)

    @property
    def best(self) -> PastRelease | None:
        return max(reversed(self.past), key=lambda each: each.shipped, default=None)

    def tables(self) -> list[Table[Any]]:
        is_unread, approvers = self.size is None, (*self.approvers, *self.free_approvers)
        return [
            Table("candidates", "Candidates", _COLUMNS, self.candidates, is_unread),
            Table("approvers", "Approvers’ load", LOAD_COLUMNS, approvers, is_unread),
            Table(
                "past",
                "Earlier releases",
                _PAST_COLUMNS,
                self.past,
                not self.past,
                is_counted=False,
            ),
        ]


def release_to_plan(scope: Scope) -> Release | None:
    """Once enhancements freeze has passed, nothing more goes into the one under way."""
    running = scope.releases.running
    if scope.query.release or running is None:
        return scope.query.release
    is_closed = scope.releases.schedule_of(running).has_passed(
        Phase.ENHANCEMENTS_FREEZE, scope.as_of
    )
    return running + 1 if is_closed else running


def plan_report(scope: Scope) -> PlanReport:
    release, as_of = release_to_plan(scope), scope.as_of
    out = [r for r, day in scope.releases.days.items() if release and r < release and day <= as_of]
    compared = out[-RELEASES_COMPARED:] if documents.has_been_read() else []
    first = min(compared, default=release + -1) if release else None
    recent = [
        r for r in sorted(scope.releases.published) if first and release and first <= r < release
    ]
    wanted = [*recent, release] if release else []
    decided = {(x.content.kep, x.content.release): x for x in entries.in_force(as_of, PlanDecision)}
    added = (number for number, at in decided if at in wanted)
    histories = Histories(wanted, scope, {*_unfinished(scope), *added})
    ours = [kep for kep in histories.keps if scope.covers(kep.owners_at(as_of))]
    places = {
        r: [_Place(kep, r, histories.of(kep), decided.get((kep.number, r))) for kep in ours]
        for r in wanted
    }
    alias = _tech_lead_alias(scope.sig.name, release)
    leads = keps.alias(alias, as_of) if alias else None
    rule = (*leads, alias.lower()) if alias and leads is not None else None
    found = list(_candidates(places[release], recent, rule, scope.releases)) if release else []
    named = {
        r: [(login, x.kep.number) for x in places[r] if x.is_in for login in x.approvers]
        for r in wanted
    }
    earlier = [r for r in recent if histories.at(r)][-RELEASES_COMPARED:]
    last_time = Counter(login for r in earlier[-1:] for login, _ in named[r])
    carried = loads(
        named[release] if release else (),
        {r: named[r] for r in earlier},
        [*(leads or ()), *(login for login in last_time if last_time[login] > 1)],
    )
    return PlanReport(
        as_of=as_of,
        git_gaps=source_gaps(WITH_THE_WEBSITE, as_of),
        sig=scope.sig.name,
        release=release,
        is_open=release is not None and is_plannable(release, scope),
        from_git_alone=is_from_git_alone(scope.project),
        size=sum(each.is_in for each in found) if release and documents.has_been_read() else None,
        # Not by decision, or a row would move away as it is decided.
        candidates=tuple(sorted(found, key=lambda x: (list(Reason).index(x.reasons[0]), x.number))),
        approvers=tuple(each for each in carried if each.keps),
        free_approvers=tuple(each for each in carried if not each.keps),
        tech_leads=alias,
        tech_leads_known=leads is not None,
        past=tuple(_past(r, histories.at(r)) for r in compared),
    )


def _unfinished(scope: Scope) -> set[int]:
    """Return the SIG's KEPs but for those that are done, which are most and have long histories."""
    is_open: dict[int, bool] = defaultdict(bool)
    ours = keps.numbers_of(scope.sig.name)
    for number, file in keps.current_metadata(scope.as_of, ours):
        is_done = file.status is KepStatus.IMPLEMENTED and file.stage is Stage.STABLE
        is_open[number] |= not is_done
    return {number for number in ours if is_open.get(number, True)}


def is_plannable(release: Release, scope: Scope) -> bool:
    running = scope.releases.running
    is_out = scope.releases.schedule_of(release).has_passed(Phase.RELEASE, scope.as_of)
    return running is not None and running <= release <= running + 2 and not is_out


def _rank(row: Candidate) -> tuple[int, int]:
    return _DECISIONS.index(row.decision), _PRIORITIES.index(row.priority)


def _tech_lead_alias(sig: str, release: Release | None) -> str | None:
    node, since, alias = _NODE_RULE
    chosen = settings.SIGTRACK.of_sig(sig).tech_leads
    if chosen is None and sig == node and release and since <= release:
        return alias
    return chosen or None


def _past(release: Release, attempts: Sequence[JudgedAttempt]) -> PastRelease:
    counts = tally(attempts)
    return PastRelease(
        release, counts[Figure.PROPOSED], counts[Figure.SHIPPED], counts[Figure.UNKNOWN]
    )


@dataclass(frozen=True)
class _Place:
    """A place says how one KEP stands in one release's plan.

    Every release's load comes from this.
    """

    kep: Kep
    release: Release
    history: Sequence[JudgedAttempt]
    entry: Entry[PlanDecision] | None

    @property
    def aiming(self) -> Attempt | None:
        tries = (each for each in self.history if each.release == self.release)
        return next((x.attempt for x in tries if not has_left(x.facts, x.judgement)), None)

    @property
    def is_in(self) -> bool:
        return self.entry.content.decision == "accepted" if self.entry else bool(self.aiming)

    @property
    def approvers(self) -> tuple[str, ...]:
        if self.entry and (chosen := self.entry.content.approver):
            return (chosen,)
        file = self.kep.latest_metadata
        return self.aiming.approvers if self.aiming else file.approvers if file else ()


def _candidates(
    places: Sequence[_Place],
    recent: Sequence[Release],
    leads: Sequence[str] | None,
    releases: Releases,
) -> Iterator[Candidate]:
    as_of = releases.as_of
    for place in places:
        kep, release, its, entry = place.kep, place.release, place.history, place.entry
        record = tuple(PastTry(x.release, x.stage, x.outcome) for x in its if x.release in recent)
        reached = {
            stage: PastTry(x.release, stage, x.outcome)
            for stage, x in stages_reached(its, release + -1).items()
        }
        found = list(grounds(kep, place.aiming, record, reached, release, as_of))
        if entry and not found and (not kep.has_namesake or record):
            stage = kep.latest_metadata.stage if kep.latest_metadata else None
            found = [Ground(Reason.ADDED, stage, f"Added by {entry.author}")]
        if found:
            row, schedule = (
                _candidate(place, found, record, as_of),
                releases.schedule_of(release),
            )
            if not schedule.has_passed(Phase.RELEASE, as_of):
                is_frozen = schedule.has_passed(Phase.ENHANCEMENTS_FREEZE, as_of)
                row = _checked(row, kep, release, leads, is_frozen=is_frozen)
                if row.is_in and not place.aiming and any(x.release == release for x in its):
                    row = replace(row, problems=(f"It has left {release}", *row.problems))
            yield row


def _candidate(
    place: _Place,
    found: Sequence[Ground],
    record: tuple[PastTry, ...],
    as_of: datetime,
) -> Candidate:
    kep, entry = place.kep, place.entry
    file, stage, said = kep.latest_metadata, found[0].stage, entry.content if entry else None
    versions = (documents.merged(kep, as_of), *kep.proposals.values())
    files = (each.prr.content.approvers for each in versions if each.prr)
    prr = {its_stage: login for named in files for its_stage, login in named.items()}
    chosen = said.approver if said else None
    return Candidate(
        number=kep.number,
        title=kep.title,
        folder=kep.own_folder,
        sig=next(iter(kep.owners_at(as_of)), None),
        stage=stage,
        reasons=tuple(dict.fromkeys(each.reason for each in found)),
        why=tuple(each.text for each in found),
        record=record,
        approvers=place.approvers,
        approver_groups=file.approver_groups if file and not chosen else (),
        assigned_reviewers=file.assigned_reviewers if file else (),
        assigned_approvers=file.assigned_approvers if file else (),
        prr_approver=next((prr[x] for x in (stage, *reversed(Stage)) if x and x in prr), None),
        decision=said.decision if said else "undecided",
        priority=said.priority if said else None,
        chosen_approver=chosen,
        reason=said.reason if said else None,
        is_in=place.is_in,
        decided_by=entry.author if entry else None,
        entry_id=entry.id if entry else None,
        is_edited=bool(entry and entry.is_edited),
        problems=(),
        command=None,
    )


def _checked(
    row: Candidate, kep: Kep, release: Release, leads: Sequence[str] | None, *, is_frozen: bool
) -> Candidate:
    """Check a candidate against its tracking issue, its kep.yaml and the SIG's rule."""
    labels, file = settings.SIGTRACK.labels, kep.latest_metadata
    label, now = labels.opt_in_for(release), kep.issue.spans[-1].snapshot if kep.issue else None
    is_opted_in = now is not None and now.milestone == release.milestone and label in now.labels
    problems, commands = [], []
    if row.decision == "accepted" and (
        going := [x for x in row.record if x.outcome is Outcome.IN_PROGRESS]
    ):
        # An issue has one milestone, so the commands would take it out of that release.
        problems.append(f"Opt it in once {going[-1].release} is out")
    elif row.decision == "accepted" and not is_opted_in and is_frozen:
        problems += (
            ["Its tracking issue is not opted in, and now needs an exception"] if now else []
        )
    elif row.decision == "accepted" and not is_opted_in:
        commands = [f"/milestone {release.milestone}", f"/label {label}"]
        commands += [f"/stage {row.stage}"] if row.stage in GRADUATION else []
        problems += ["Its tracking issue is not opted in"] if now else []
    elif row.decision == "declined" and is_opted_in:
        commands = [f"/remove-label {label}", "/milestone clear"]
        problems.append("Its tracking issue is still opted in")
    if row.decision == "declined" and kep.metadata and kep.metadata.latest_milestone == release:
        problems.append(f"kep.yaml still aims at {release}")
    named = [login.lower() for login in file.approvers] if file else []
    if row.is_in and row.chosen_approver and row.chosen_approver.lower() not in named:
        problems.append(f"kep.yaml does not name {row.chosen_approver}")
    # The plan's approver takes the place of whoever kep.yaml marks.
    marked = {x.lower() for x in row.assigned_approvers} & {x.lower() for x in row.approvers}
    if row.is_in and leads is not None and lacks_a_tech_lead(row.stage, row.named, marked, leads):
        instead = "" if row.stage in (Stage.ALPHA, None) else " or an assigned approver"
        problems.append(f"Needs a tech lead{instead}")
    return replace(row, problems=tuple(problems), command="\n".join(commands) or None)
