"""A subproject's retro holds what it planned for a release against what the tag has."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.conf import settings

from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.items import Ref, State
from sigtrack.domain.keps.outcomes import Outcome
from sigtrack.domain.releases import Release
from sigtrack.domain.retro.findings import FinishedRelease, FinishedWork, Lesson, lessons
from sigtrack.domain.retro.pace import Pace
from sigtrack.domain.retro.pulls import course
from sigtrack.domain.schedule import Deadline, Phase
from sigtrack.domain.subprojects.refs import Merge
from sigtrack.domain.wording import spelled
from sigtrack.reports.base import Report
from sigtrack.reports.coverage import Coverage, coverage, gaps_in_git
from sigtrack.reports.meeting.actions import ActionRow
from sigtrack.reports.retro.keps import evidence_text
from sigtrack.reports.retro.report import RetroNoteRow, note_rows, retro_actions
from sigtrack.reports.scope import Scope
from sigtrack.reports.subprojects.plan import PlanSource
from sigtrack.reports.subprojects.results import PlannedRow, Result
from sigtrack.reports.tables import Column, Link, Medium, Table, known
from sigtrack.store.items.by_ref import changed_files, items_as_of, with_histories

_KIND = "kind/"


@dataclass(frozen=True, slots=True)
class MergedRow:
    repo: str
    number: int
    url: str
    title: str
    merged_at: datetime
    # These three are None if it has not been read from GitHub.
    author: str | None
    kind: str | None  # by its labels
    days_open: float | None
    planned_as: int | None  # itself, or the planned issue that it cites


@dataclass(frozen=True, slots=True)
class TakenOutRow:
    repo: str
    number: int
    url: str
    title: str | None
    at: datetime
    carried_to: Release | None


def _carried(row: PlannedRow) -> str | None:
    said = (
        row.carried_from and f"From {row.carried_from}",
        row.carried_to and f"To {row.carried_to}",
    )
    return ". ".join(filter(None, said)) or None


_ITEM: Column[Any] = Column(
    "Item", lambda row: Link(f"#{row.number}", row.url), sort_key=lambda row: row.number
)
_TITLE: Column[Any] = Column("Title", lambda row: known(row.title))
_PLANNED_COLUMNS: tuple[Column[PlannedRow], ...] = (
    _ITEM,
    _TITLE,
    Column("Listed under", lambda row: row.heading, Medium.EXPORT),
    Column("Outcome", lambda row: row.outcome.label),
    Column("Evidence", lambda row: evidence_text(row.evidence)),
    Column("Carried over", _carried),
)
_MERGED_COLUMNS: tuple[Column[MergedRow], ...] = (
    _ITEM,
    _TITLE,
    Column("Author", lambda row: known(row.author)),
    Column("Kind", lambda row: row.kind),
    Column("Merged", lambda row: row.merged_at.date()),
    Column("Days open", lambda row: known(row.days_open), is_number=True),
    Column("Planned as", lambda row: row.planned_as, Medium.SPREADSHEET),
)
_TAKEN_OUT_COLUMNS: tuple[Column[TakenOutRow], ...] = (
    _ITEM,
    _TITLE,
    Column("Taken out", lambda row: row.at.date()),
    Column("Planned for", lambda row: str(row.carried_to or "No release")),
)


@dataclass(frozen=True, kw_only=True)
class SubprojectRetroReport(Report):
    sig: str
    repo: str
    release: Release | None
    released: bool
    tag: str | None
    remark: str | None  # on where its day comes from
    deadlines: tuple[Deadline, ...]
    coverage: Coverage
    plan: PlanSource | None
    planned: tuple[PlannedRow, ...]
    taken_out: tuple[TakenOutRow, ...]
    # Until the release is out, these have what has merged so far. Each is None if it is unknown.
    merged: tuple[MergedRow, ...] | None
    unplanned: tuple[MergedRow, ...] | None  # features first
    pace: Pace | None
    findings: tuple[Lesson, ...]  # their `keps` are the numbers of planned items
    timelines: int  # how many planned items have code with a complete timeline
    notes: tuple[RetroNoteRow, ...]
    action_items: tuple[ActionRow, ...]

    @property
    def edition(self) -> str:
        return str(self.release or "")

    @property
    def still_open(self) -> int:
        return sum(row.state is State.OPEN for row in self.planned)

    def tables(self) -> list[Table[Any]]:
        def planned(key: str, title: str, rows: Sequence[PlannedRow]) -> Table[PlannedRow]:
            return Table(key, title, _PLANNED_COLUMNS, rows, self.plan is None)

        def merged(key: str, title: str, rows: Sequence[MergedRow] | None) -> Table[MergedRow]:
            return Table(key, title, _MERGED_COLUMNS, rows or (), rows is None)

        done = "Shipped" if self.released else "Merged"
        return [
            planned("planned", "Planned", self.planned),
            *(
                planned(each.value, each.label, [x for x in self.planned if x.outcome is each])
                for each in Outcome
            ),
            planned("carried_over", "Carried over", [x for x in self.planned if x.carried_from]),
            Table(
                "taken_out",
                "Taken out of the plan",
                _TAKEN_OUT_COLUMNS,
                self.taken_out,
                self.plan is None,
            ),
            merged("unplanned", f"{done} unplanned", self.unplanned),
            merged(
                "merged",
                f"Pull requests {'in' if self.tag else 'for'} {self.tag or self.edition}",
                self.merged,
            ),
        ]


def subproject_retro_report(scope: Scope) -> SubprojectRetroReport:
    releases = scope.subproject_releases
    # With no release known, every list is unknown, as it is for one that nothing names.
    result = Result(releases, scope.release or Release(0, 0))
    release, tag = result.release, releases.tags.get(result.release)
    after = result.beside(releases.after(release))
    before = result.beside(releases.before(release))
    planned = result.rows(before, after)
    merged = {row.number: row for row in _merged_rows(result.merges or (), result)}
    unplanned = (merged[merge.number] for merge in result.unplanned or ())
    cases = list(_cases(planned, result, before))
    return SubprojectRetroReport(
        as_of=scope.as_of,
        git_gaps=gaps_in_git(releases.repo, result.judged_at),
        sig=scope.sig.name,
        repo=releases.repo,
        release=scope.release,
        released=result.out_at is not None,
        tag=tag.name if tag else None,
        remark=releases.remark_on(release) if scope.release else None,
        deadlines=result.schedule.deadlines,
        coverage=coverage(
            scope.release_selection, result.schedule.starts or result.judged_at, result.judged_at
        ),
        plan=result.plan.source,
        planned=planned,
        taken_out=tuple(_taken_out(result, after)),
        merged=None if result.merges is None else tuple(merged.values()),
        unplanned=None
        if result.unplanned is None
        else tuple(sorted(unplanned, key=_features_first)),
        pace=result.pace,
        findings=_findings(cases, result),
        timelines=sum(bool(case.pulls) for case in cases),
        notes=note_rows(scope),
        action_items=retro_actions(scope),
    )


def _merged_rows(merges: Sequence[Merge], result: Result) -> Iterator[MergedRow]:
    repo = result.releases.repo
    items = items_as_of([Ref(repo, merge.number) for merge in merges], result.releases.as_of)
    for merge in merges:
        ref = Ref(repo, merge.number)
        pull = item if (item := items.get(ref)) and item.is_pull else None
        kinds = sorted(x for x in pull.snapshot.labels if x.startswith(_KIND)) if pull else ()
        waited = (pull.snapshot.closed_at or merge.at) - pull.created_at if pull else None
        yield MergedRow(
            repo=repo,
            number=merge.number,
            url=ref.url,
            title=pull.snapshot.title if pull else merge.title,
            merged_at=merge.at,
            author=pull.author if pull else None,
            kind=spelled(", ".join(x.removeprefix(_KIND) for x in kinds)) or None,
            days_open=None if waited is None else round(waited.total_seconds() / 86_400, 1),
            planned_as=result.planned_for.get(merge.number),
        )


def _features_first(row: MergedRow) -> tuple[bool, float]:
    """The longest in review come first, since those are the ones that a plan could have had."""
    feature = settings.SIGTRACK.labels.feature.removeprefix(_KIND)
    return feature not in (row.kind or "").lower(), -(row.days_open or 0)


def _taken_out(result: Result, after: Result | None) -> Iterator[TakenOutRow]:
    for ref, at in sorted(result.plan.taken_out.items()):
        item = result.plan.items.get(ref)
        later = after.release if after and ref in after.plan.stays else None
        yield TakenOutRow(*ref, ref.url, item.snapshot.title if item else None, at, later)


def _cases(
    planned: Sequence[PlannedRow], result: Result, before: Result | None
) -> Iterator[FinishedWork]:
    config, plan = settings.SIGTRACK, result.plan
    code: dict[Ref, list[ItemAsOf]] = {
        ref: [item] if item.is_pull else plan.fixes[ref] for ref, item in plan.items.items()
    }
    pulls = items_as_of([pull.ref for pulls in code.values() for pull in pulls], result.judged_at)
    past, files = with_histories(pulls.values(), result.judged_at), changed_files(pulls)
    for row in planned:
        courses = (
            course(past[pull.ref], files[pull.ref], None, config.labels, config.file.activity)
            for pull in code.get(row.ref, ())
        )
        yield FinishedWork(
            number=row.number,
            outcome=row.outcome,
            pulls=tuple(each for each in courses if not each.estimated),
            unready_at_exception=False,
            missed_before=(before.release,) if before and before.missed(row.ref) else (),
            is_carried_over=row.carried_from is not None,
        )


def _findings(cases: Sequence[FinishedWork], result: Result) -> tuple[Lesson, ...]:
    schedule = result.schedule
    if not (due := schedule.get(Phase.CODE_FREEZE) or schedule.get(Phase.RELEASE)):
        return ()
    return lessons(
        FinishedRelease(
            previous=result.releases.before(result.release),
            cases=cases,
            due=due.at,
            as_of=result.judged_at,
            noun="planned item",
            deadline="code freeze" if due.name is Phase.CODE_FREEZE else "the release",
        )
    )
