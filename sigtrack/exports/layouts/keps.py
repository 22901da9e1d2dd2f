"""Lay out the KEP board, the plan, the reviews, and one KEP."""

from collections.abc import Iterable, Iterator, Sequence

from sigtrack.domain.evidence import Evidence
from sigtrack.domain.wording import count, marked, spelled
from sigtrack.exports.document import Document, Section, sections_of
from sigtrack.exports.layouts.common import NO_KEPS, document, sig_title, words
from sigtrack.reports.keps.board import KepsReport
from sigtrack.reports.keps.kep import KepReport, pull_table
from sigtrack.reports.keps.plan import PlanReport
from sigtrack.reports.keps.prr import PrrReport
from sigtrack.reports.keps.rows import KEP_COLUMNS, SUBPROJECT_KEP_COLUMNS, KepRow
from sigtrack.reports.keps.schedule import ScheduleReport
from sigtrack.reports.tables import Cell, Link, Medium, Table, item_name, known, listed

_FROM_GIT_ALONE = "Partial: no tracking issue or pull request has been read, only the KEPs' files."
_DEFAULTS = {True: "on", False: "off", None: None}
_UNREADABLE = "The latest kep.yaml cannot be read, so an earlier one is shown."


def keps_document(report: KepsReport) -> Document:
    ours, *others = (x for x in report.tables() if x.key != "board" or report.board_url)
    sections = [
        *(sections_of(ours) if report.total else [Section(ours.title, [NO_KEPS])]),
        _checks(report.keps, Medium.WORKBOOK),
        *sections_of(*others),
    ]
    title = words(report.subproject or report.sig_title, report.release, "KEPs")
    gaps = [_FROM_GIT_ALONE] if report.from_git_alone else []
    if report.narrowed_to:
        gaps.append(f"Only {len(report.keps)} of {report.total}: {report.narrowed_to}.")
    return document(report, title, sections, gaps=[*gaps, *report.board_gaps])


def plan_document(report: PlanReport) -> Document:
    size = f"KEPs in the plan: {count(report.size)}. Accepted: {report.accepted}."
    sections = [Section("Size", [size]), *sections_of(*report.tables())]
    title = words(sig_title(report.sig), report.release, "plan")
    return document(report, title, sections, gaps=[_FROM_GIT_ALONE] * report.from_git_alone)


def prr_document(report: PrrReport) -> Document:
    title = words(sig_title(report.sig), report.release, "production readiness reviews")
    gaps = [_FROM_GIT_ALONE] * report.from_git_alone
    return document(report, title, sections_of(*report.tables()), gaps=gaps)


def kep_document(report: KepReport) -> Document:
    gaps = [_UNREADABLE] if report.unreadable else []
    if report.renumbered_to:
        gaps.append(f"This KEP is now KEP-{report.renumbered_to}.")
    title = words(report.subproject, f"KEP-{report.number} {report.title}")
    return document(report, title, _of_one(report), gaps=gaps)


def _of_one(report: KepReport) -> Iterator[Section]:
    row = report.readiness
    title = words("Status", row and f"in {row.release}")
    columns = SUBPROJECT_KEP_COLUMNS if report.subproject else KEP_COLUMNS
    yield from sections_of(Table("status", title, columns, [row] if row else [], not row))
    if plans := [(x.at, x.author, marked(str(x.content), x.is_edited)) for x in report.plans]:
        yield Section("Plan", columns=("When", "Author", "Decision"), rows=plans, as_bullets=True)
    if row:
        yield _checks([row], Medium.ANY)
        yield Section(
            "Pull requests",
            columns=("Item", "Title", "Role", "State", "Evidence"),
            rows=[
                (
                    Link(item_name(pull.repo, pull.number), pull.url),
                    known(pull.title),
                    pull.role,
                    known(pull.state),
                    _evidence(pull.evidence),
                )
                for pull in row.pull_requests
            ],
            unknown=not row.pull_requests,  # they may not have been fetched
            source=pull_table(row.release, row.pull_requests),
        )
        notes = [(x.at, x.author, marked(x.text, x.is_edited)) for x in row.notes]
        if not report.subproject:
            yield Section("Notes", columns=("When", "Author", "Text"), rows=notes, as_bullets=True)
    yield Section(
        "Releases",
        columns=("Release", "Stage", "Outcome", "Evidence", "Conflicting evidence"),
        rows=[
            (
                str(each.release),
                known(each.stage),
                each.outcome.label.lower(),
                _evidence(each.evidence),
                _evidence(each.despite),
            )
            for each in report.releases
        ],
    )
    yield Section(
        "Discussed in meetings",
        columns=("Day", "SIG", "Topic", "Decided"),
        rows=[(x.day, x.sig, x.topic, " ".join(x.decisions)) for x in report.meetings],
        as_bullets=True,
    )
    yield Section(
        "Feature gates",
        columns=("Gate", "Stage", "From", "Default"),
        rows=[
            (Link(gate.name, gate.url), step.stage, str(step.since), _DEFAULTS[step.default])
            for gate in report.gates
            for step in gate.steps or ()
        ],
        unknown=any(gate.steps is None for gate in report.gates),
    )
    story = [(fact.at, Link(fact.text, fact.url)) for fact in report.history]
    yield Section("Story", columns=("When", "Text"), rows=story, as_bullets=True)


def _checks(rows: Iterable[KepRow], media: Medium) -> Section:
    checks = [
        (
            row.number,
            row.deadline.label,
            check.label,
            spelled(check.state),
            _evidence(check.evidence),
        )
        for row in rows
        for check in row.checks
    ]
    columns = ("KEP", "Deadline", "Check", "State", "Evidence")
    return Section("Checks", columns=columns, rows=checks, unknown=not checks, media=media)


def _evidence(facts: Sequence[Evidence]) -> Cell:
    return Link(listed(fact.text for fact in facts), next((f.url for f in facts if f.url), None))


def schedule_document(report: ScheduleReport) -> Document:
    section = Section(
        "Deadlines",
        columns=("Deadline", "Date", "Passes at", "Time stated", "Next"),
        rows=[
            (
                Link(deadline.name.label, report.source),
                deadline.date,
                deadline.at,
                "yes" if deadline.time_stated else "no",
                "next" if deadline.name is report.next else None,
            )
            for deadline in report.deadlines
        ],
        unknown=not report.deadlines,
        source=report.tables()[0],
    )
    patches = Section(
        "Next patch releases",
        columns=("Branch", "Cherry-pick deadline", "Target date"),
        rows=[
            (f"release-{x.release}", x.cherry_pick_deadline, x.target_date) for x in report.patches
        ],
    )
    sections = [section, patches] if report.patches else [section]
    return document(report, words(sig_title(report.sig), report.release, "schedule"), sections)
