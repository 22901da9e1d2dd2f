"""Lay out the lanes, the queues, and the SIGs beside each other."""

from dataclasses import replace

from sigtrack.exports.document import Document, Section, sections_of
from sigtrack.exports.layouts.common import document, sig_title, tables_document
from sigtrack.reports.tables import Link, item_name, known, listed
from sigtrack.reports.triage.cherry_picks import is_scheduled
from sigtrack.reports.triage.lanes import TriageReport
from sigtrack.reports.triage.overview import OverviewReport
from sigtrack.reports.triage.queues import QueuesReport
from sigtrack.reports.triage.rows import item_table


def triage_document(report: TriageReport) -> Document:
    tables = (
        item_table("pull-requests", "Pull requests", report.pull_requests, report.coverage),
        item_table("issues", "Issues", report.issues, report.coverage),
    )
    return tables_document(report, "Triage", tables)


def queues_document(report: QueuesReport) -> Document:
    tables, count = report.tables(), len(report.queues)
    queues, (fixes, *backports) = tables[:count], tables[count:]
    pairs = [(x, pick) for x in report.cherry_picks.fixes for on in x.by_branch for pick in on]
    picks = Section(
        "Cherry-picks",
        columns=("Item", "Title", "Branch", "State", "Whose turn", "Picked from", "Next deadline"),
        rows=[
            (
                Link(item_name(pick.repo, pick.number), pick.url),
                fix.title,
                pick.cherry_pick_to,
                pick.state,
                pick.turn,
                known(listed(item_name(ref.repo, ref.number) for ref in fix.parents) or None),
                known(report.cherry_picks.deadlines.get(pick.cherry_pick_to or ""))
                if is_scheduled(pick.repo)
                else None,
            )
            for fix, pick in pairs
        ],
        unknown=fixes.unknown,
        source=replace(fixes, rows=[fix for fix, _ in pairs]),
    )
    sections = [*sections_of(*queues), picks, *sections_of(*backports)]
    return document(report, f"{sig_title(report.sig)} queues", sections, report.coverage)


def overview_document(report: OverviewReport) -> Document:
    return tables_document(report, "Open pull requests, by SIG", report.tables())
