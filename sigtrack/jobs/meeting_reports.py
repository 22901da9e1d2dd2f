"""Store each meeting's report."""

from dataclasses import replace
from datetime import datetime, timedelta

from sigtrack.catalog import write_report
from sigtrack.domain.stored import Shortcomings, StoredReport
from sigtrack.exports.formats import STORED_FORMATS
from sigtrack.reports.meeting.log import MeetingLog
from sigtrack.reports.meeting.report import meeting_coverage, meeting_report
from sigtrack.reports.scope import Scope, resolve_scope
from sigtrack.store import entries, meeting_reports
from sigtrack.store.cache import memoizing
from sigtrack.store.files.sigs import followed

AHEAD = timedelta(hours=1)
_MENDED_FOR = timedelta(weeks=13)


def store_due_reports(now: datetime) -> None:
    """Store each report that is due, and make up from history any that was missed."""
    everyone = resolve_scope(None, {}, now)
    for name in followed():
        sig = everyone.for_sig(name)
        for key in sig.meeting_keys:
            _store_due(sig.for_meeting(key))


def _store_due(scope: Scope) -> None:
    if not (calendar := scope.meeting.calendar):
        return
    now, held = scope.as_of, MeetingLog(scope).stored_reports
    due = {at for at in (calendar.previous(now), calendar.coming(now)) if now >= at - AHEAD}
    due |= {
        at for at, x in held.items() if x.shortcomings.is_provisional and now < at + _MENDED_FOR
    }
    for meeting_at in sorted(due):
        serial, then = entries.last_serial(), scope.but(as_of=min(now, meeting_at))
        if report := _better_report(then, meeting_at, now, held.get(meeting_at)):
            with entries.one_editor_at_a_time():
                # Or else it may hold text that was erased meanwhile, and the next run stores it.
                if not entries.erased_since(serial):
                    meeting_reports.store(report)


@memoizing()
def _better_report(
    scope: Scope, meeting_at: datetime, now: datetime, held: meeting_reports.ReportSummary | None
) -> StoredReport | None:
    known, is_late = meeting_coverage(scope), now > meeting_at
    would_have = Shortcomings(known.is_provisional, is_late, known.gaps)
    if known.is_unknown or (held and not would_have.are_fewer_than(held.shortcomings)):
        return None
    report = replace(meeting_report(scope), made_up_at=now if is_late else None)
    files = {name: write_report(report, each) for name, each in STORED_FORMATS.items()}
    return StoredReport(
        scope.sig.name, meeting_at, now, files, held.meeting if held else scope.meeting.key
    )
