"""Storing each meeting's report."""

from dataclasses import replace
from datetime import datetime, timedelta

from django.conf import settings

from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.domain.stored import StoredReport
from sigtrack.exports.formats import FORMATS
from sigtrack.reports.coverage import coverage
from sigtrack.reports.meeting.report import meeting_report
from sigtrack.reports.scope import Scope, resolve_scope
from sigtrack.store import stored

AHEAD = timedelta(hours=1)


def store_due_reports(now: datetime) -> None:
    """One that was missed, as on a laptop that was shut, is made up from history."""
    everyone, names = resolve_scope(ALL_SIGS, {}, now), settings.SIGTRACK.sigs
    for name in everyone.known_sigs if ALL_SIGS in names else names:
        scope = everyone.for_sig(name)
        if calendar := scope.calendar:
            for meeting_at in (calendar.previous(now), calendar.coming(now)):
                if now >= meeting_at - AHEAD and not stored.is_stored(name, meeting_at):
                    _store(replace(scope, as_of=min(now, meeting_at)), meeting_at, now)


def _store(scope: Scope, meeting_at: datetime, now: datetime) -> None:
    # It can never be mended, so it waits for the sync.
    if coverage(scope.selection, scope.since, scope.as_of).is_settled:
        report = meeting_report(scope)
        files = {name: each.write(report) for name, each in FORMATS.items()}
        stored.store(StoredReport(scope.sig.name, meeting_at, now, files))
