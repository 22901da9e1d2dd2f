"""Lists of pull requests and issues, and the reports that are made of them."""

from collections.abc import Callable, Iterator, Sequence

from sigtrack.exports.document import Cell, Document, Link, Medium, Section
from sigtrack.exports.documents.common import command, document, item_name, known, listed, sig_title
from sigtrack.reports.coverage import Coverage
from sigtrack.reports.triage.lanes import TriageReport
from sigtrack.reports.triage.queues import QueuesReport
from sigtrack.reports.triage.rows import ItemRow

_IN_A_SPREADSHEET: dict[str, Callable[[ItemRow], Cell]] = {
    "Repository": lambda row: row.repo,
    "Number": lambda row: Link(row.number, row.url),
    "Title": lambda row: row.title,
    "Author": lambda row: known(row.author),
    "State": lambda row: row.state,
    "Lane": lambda row: row.lane.label if row.lane else None,
    "Whose turn": lambda row: row.turn,
    "Reason": lambda row: row.reason,
    "Next step": lambda row: row.next_step,
    "Command": lambda row: command(row.command),
    "Release blocker": lambda row: "yes" if row.release_blocker else "no",
    "Milestone": lambda row: row.milestone,
    "KEP": lambda row: row.kep,
    "Assignees": lambda row: listed(row.assignees),
    "Labels": lambda row: listed(row.labels),
    "Created": lambda row: row.created_at,
    "Last activity": lambda row: row.last_activity,
    "Closed": lambda row: row.closed_at,
    "Snoozed until": lambda row: row.snoozed_until,
    "History": lambda row: "estimated" if row.estimated else "complete",
    "Failing jobs": lambda row: listed(row.failing_jobs),
}
_IN_PROSE: dict[str, Callable[[ItemRow], Cell]] = {
    "Item": lambda row: Link(item_name(row.repo, row.number), row.url),
    "Title": lambda row: row.title,
    "Lane": lambda row: row.lane.label if row.lane else row.state.capitalize(),
    "Whose turn": lambda row: row.turn,
    "Reason": lambda row: row.reason,
}


def item_sections(title: str, rows: Sequence[ItemRow], coverage: Coverage) -> Iterator[Section]:
    """Narrow enough for a page of notes, and again with every column."""
    for media in (Medium.PROSE, Medium.SPREADSHEET):
        yield item_section(title, rows, media, unknown=coverage.is_unknown)


def item_section(title: str, rows: Sequence[ItemRow], media: Medium, *, unknown: bool) -> Section:
    columns = _IN_PROSE if media is Medium.PROSE else _IN_A_SPREADSHEET
    return Section(
        title,
        columns=list(columns),
        rows=[[read(row) for read in columns.values()] for row in rows],
        unknown=unknown,
        media=media,
    )


def triage_document(report: TriageReport) -> Document:
    sections = [
        *item_sections("Pull requests", report.pull_requests, report.coverage),
        *item_sections("Issues", report.issues, report.coverage),
    ]
    return document(report, f"{sig_title(report.sig)} triage", sections, report.coverage)


def queues_document(report: QueuesReport) -> Document:
    sections = [
        section
        for queue in report.queues
        for section in item_sections(queue.title, queue.rows, report.coverage)
    ]
    picks = Section(
        "Cherry-picks",
        columns=("Item", "Title", "Branch", "State", "Whose turn", "Picked from"),
        rows=[
            (
                Link(item_name(pick.repo, pick.number), pick.url),
                fix.title,
                pick.cherry_pick_to,
                pick.state,
                pick.turn,
                known(listed(item_name(ref.repo, ref.number) for ref in fix.parents) or None),
            )
            for fix in report.cherry_picks.fixes
            for pick in filter(None, fix.picks)
        ],
        unknown=report.coverage.is_unknown,
    )
    return document(report, f"{sig_title(report.sig)} queues", [*sections, picks], report.coverage)
