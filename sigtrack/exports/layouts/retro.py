"""The retro, in the shape that SIG Node has kept its own."""

from collections.abc import Iterator

from sigtrack.domain.keps.outcomes import Outcome
from sigtrack.domain.retro.pace import Pace
from sigtrack.domain.wording import marked
from sigtrack.exports.document import Document, Section, sections_of
from sigtrack.exports.layouts.common import NO_KEPS, document, sig_title, tables_document, words
from sigtrack.reports.retro.annual import AnnualReport
from sigtrack.reports.retro.keps import OutcomeRow
from sigtrack.reports.retro.report import RetroReport
from sigtrack.reports.retro.trends import TrendsReport
from sigtrack.reports.tables import UNKNOWN, Cell, days, kep_link, known, listed

_KEP_COLUMNS = ("Number", "Name", "Stage", "Assignee")


def retro_document(report: RetroReport) -> Document:
    title = words(report.sig_title, report.release, "retro")
    return document(report, title, _sections(report))


def _sections(report: RetroReport) -> Iterator[Section]:
    done, removed, going, unknown = ([k for k in report.keps if k.outcome is x] for x in Outcome)
    open_ = {"in progress": len(going), "unknown": len(unknown)}
    rest = "".join(f"; {count} {word}" for word, count in open_.items() if count)
    tally = f"{len(done)} of {len(report.keps)} shipped{rest}."
    yield Section(
        "Summary",
        lines=[tally if report.keps else NO_KEPS],
        columns=("Step", "KEPs", "Unknown", "In progress"),
        rows=[
            (step.label, len(step.keps), len(step.unknown), len(step.in_progress))
            for step in report.funnel
            if report.keps
        ],
    )
    yield Section(
        Outcome.SHIPPED.label,
        columns=_KEP_COLUMNS,
        rows=[_kep(row) for row in done],
        unknown=not report.keps,
    )
    yield Section(
        Outcome.MISSED.label,
        columns=(*_KEP_COLUMNS, "Left", "How", "Landed in"),
        unknown=not report.keps,
        rows=[
            (
                *_kep(row),
                row.exit.at.date() if row.exit.at else UNKNOWN,
                row.exit.label,
                str(row.landed_in or ""),
            )
            for row in removed
            if row.exit
        ],
    )
    if going:
        yield Section(Outcome.IN_PROGRESS.label, columns=_KEP_COLUMNS, rows=list(map(_kep, going)))
    if unknown:
        rows = [(*_kep(row), row.evidence[0].text) for row in unknown]
        yield Section(Outcome.UNKNOWN.label, columns=(*_KEP_COLUMNS, "Why"), rows=rows)
    exceptions, _, days_green = report.tables()
    yield from sections_of(
        exceptions, lines=[report.exceptions_gap] if report.exceptions_gap else []
    )
    if report.days_green:
        yield from sections_of(days_green)
    for title, went_well in (("Went well", True), ("Could be better", False)):
        found = [
            (f.text, f"KEP{'s' if f.keps[1:] else ''} {listed(f.keps)}")
            for f in report.findings
            if f.went_well is went_well
        ]
        noted = [
            (marked(x.text, x.is_edited), x.author)
            for x in report.notes
            if x.went_well is went_well
        ]
        gap = (
            []
            if report.timelines
            else ["Findings on reviews are unknown without the code's timelines."]
        )
        yield Section(title, gap, ("Point", "From"), [*found, *noted], as_bullets=True)
    yield Section(
        "Action items",
        columns=("Action", "Owner", "Raised", "State"),
        rows=[
            (
                marked(row.text, row.is_edited),
                row.owner,
                f"from {row.release}",
                "done" if row.done_at else "open",
            )
            for row in report.action_items
        ],
        as_bullets=True,
    )


def _kep(row: OutcomeRow) -> tuple[Cell, ...]:
    return (kep_link(row.number), row.title, row.stage or UNKNOWN, listed(row.assignees))


_PACE_COLUMNS = (
    "Opened",
    *(
        f"Days to {step}, {percentile}"
        for step in ("lgtm", "approval", "merge")
        for percentile in ("median", "85th percentile")
    ),
)


def trends_document(report: TrendsReport) -> Document:
    return document(report, f"{sig_title(report.sig)} trends", _trends(report))


def _trends(report: TrendsReport) -> Iterator[Section]:
    yield Section(
        "KEPs",
        lines=[f"Median releases from alpha to stable: {known(report.alpha_to_stable)}."],
        columns=(
            "SIG",
            "Release",
            "Proposed",
            "Tracked",
            "Tracking unknown",
            "Shipped",
            "Missed",
            "Outcome unknown",
            "Carried over",
            "In progress",
        ),
        rows=[
            (
                row.sig,
                str(row.release),
                row.proposed,
                row.tracked,
                row.tracked_unknown,
                row.shipped,
                row.missed,
                row.unknown,
                row.carried_over,
                row.in_progress,
            )
            for row in report.rows
        ],
    )
    yield Section(
        "Pull requests",
        columns=("SIG", "Release", *_PACE_COLUMNS),
        rows=[(row.sig, str(row.release), *_pace(row.pace)) for row in report.rows],
        unknown=not report.rows,
    )
    yield from sections_of(*report.tables())


def _pace(pace: Pace | None) -> list[Cell]:
    if pace is None:
        return [UNKNOWN for _ in _PACE_COLUMNS]
    spreads = (pace.to_lgtm, pace.to_approval, pace.to_merge)
    return [pace.pull_requests, *(days(each) for s in spreads for each in (s.median, s.p85))]


def annual_document(report: AnnualReport) -> Document:
    return tables_document(report, f"annual report {report.year}", report.tables())
