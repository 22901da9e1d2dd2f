"""Releases beside each other, and SIGs beside each other."""

from collections.abc import Iterator

from sigtrack.domain.pace import Pace
from sigtrack.exports.document import UNKNOWN, Cell, Document, Section
from sigtrack.exports.documents.common import document, kep_link, known, sig_title
from sigtrack.exports.documents.reviews import days
from sigtrack.reports.retro.trends import TrendsReport
from sigtrack.reports.triage.overview import OverviewReport

_PACE_COLUMNS = (
    "Opened",
    *(
        f"Days to {step}, {percentile}"
        for step in ("lgtm", "approval", "merge")
        for percentile in ("median", "85th percentile")
    ),
)


def overview_document(report: OverviewReport) -> Document:
    counted = (count.label for row in report.sigs[:1] for count in (*row.lanes, *row.ages))
    section = Section(
        "SIGs",
        columns=("SIG", "All fetched", "Open", *counted),
        rows=[
            (
                row.title,
                "yes" if row.complete else "no",
                row.open,
                *(each.count for each in (*row.lanes, *row.ages)),
            )
            for row in report.sigs
        ],
        unknown=report.coverage.is_unknown,
    )
    return document(report, "Open pull requests, by SIG", [section], report.coverage)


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
    yield Section(
        "Stuck in beta",
        columns=("KEP", "Title", "SIG", "Beta since", "Releases"),
        rows=[
            (kep_link(kep.number), kep.title, known(kep.sig), str(kep.beta_since), kep.releases)
            for kep in report.stuck_in_beta
        ],
        unknown=not report.rows,
    )


def _pace(pace: Pace | None) -> list[Cell]:
    if pace is None:
        return [UNKNOWN for _ in _PACE_COLUMNS]
    spreads = (pace.to_lgtm, pace.to_approval, pace.to_merge)
    return [pace.pull_requests, *(days(each) for s in spreads for each in (s.median, s.p85))]
