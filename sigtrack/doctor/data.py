"""Check what has been read so far, and what has been sent."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from difflib import get_close_matches

from django.conf import settings

from sigtrack.doctor.results import Diagnosis, fault, ok, warning
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.domain.times import format_day, format_instant
from sigtrack.reports.meeting.log import MeetingLog
from sigtrack.reports.meeting.report import meeting_coverage
from sigtrack.reports.scope import resolve_scope
from sigtrack.reports.status.deliveries import SlackStatus
from sigtrack.reports.status.health import sync_health
from sigtrack.reports.status.report import Problem, SourceRow, status_report, unknown_subproject
from sigtrack.store import ci
from sigtrack.store.files.sigs import followed, known_sigs
from sigtrack.store.models import Source
from sigtrack.store.repos import unknown_subprojects
from sigtrack.store.site import has_a_server

State = Source.State

_MEND_THE_REPORT = "A running sigtrack makes it up once its sources have been read."
_LONGEST_QUEUE = timedelta(hours=1)


def check_data(now: datetime) -> Iterator[Diagnosis]:
    status, health = status_report(resolve_scope(None, {}, now)), sync_health(now).overall
    if not health.is_polled:
        yield warning("Polling", "has never run", "Run `sigtrack up` or `sigtrack sync`.")
    elif health.is_stalled:
        poller = "worker --beat" if settings.SIGTRACK.redis_url else "up"
        yield warning("Polling", "nothing is polling", f"Start `sigtrack {poller}`.")
    idle = (State.RETIRED, State.NO_TOKEN, State.NO_SCOPE, State.ABSENT)
    yield from (_source(row, status.problems) for row in status.sources if row.state not in idle)
    yield from _sigs()
    yield from _stored_reports(now)
    yield from _slack(status.slack, now)


def _source(row: SourceRow, problems: Sequence[Problem]) -> Diagnosis:
    if row.state is State.DROPPED:
        found = "is no longer polled, so current reports leave it out"
        return warning(row.name, found, f"`sigtrack forget {row.name}` deletes its history too.")
    if row.state in (State.FAILED, State.RETRYING):
        found = row.last_error or "failed"
        if row.kind == Source.Kind.ARCHIVE:
            return warning(row.name, found, "Mend the file, and load it again.")
        return fault(row.name, found, "Polling resumes by itself once that is fixed.")
    if row.kind == Source.Kind.ARCHIVE:
        if skipped := [each.message for each in problems if each.source == row.name]:
            found = f"loaded only in part; {skipped[-1]}"
            return warning(row.name, found, "Mend the file, and load it again.")
        return ok(row.name, "; ".join(("loaded", *row.coverage)))
    if row.state is State.CURRENT and row.last_success_at:
        return ok(row.name, f"caught up at {format_instant(row.last_success_at)}")
    return ok(row.name, "waits for quota" if row.state is State.RATE_LIMITED else "is being read")


def _sigs() -> Iterator[Diagnosis]:
    config, known = settings.SIGTRACK, known_sigs()
    for name in dict.fromkeys((*config.sigs, *config.file.sigs)) if known else ():
        if name not in known and name != ALL_SIGS:
            [nearest] = get_close_matches(name, known, n=1, cutoff=0)
            yield warning("SIGs", f"sigs.yaml has no {name}", f"Did you mean {nearest}?")
    for name in config.sigs if config.uses_testgrid and ci.every_reading() else ():
        if not ci.dashboards_of(name) and config.of_sig(name).dashboards is None:
            remedy = f"List them as `dashboards` under [sigs.{name}]."
            yield warning("TestGrid", f"has no group of dashboards for {name}", remedy)
    for sig, name in unknown_subprojects():
        remedy = f"Correct `subprojects` under [sigs.{sig}], or write the repository as OWNER/NAME."
        yield warning("Subprojects", unknown_subproject(name), remedy)


def _stored_reports(now: datetime) -> Iterator[Diagnosis]:
    """Check the meetings' reports, which only a server stores."""
    everyone = resolve_scope(None, {}, now)
    for name in followed() if has_a_server() else ():
        scope = everyone.for_sig(name)
        if not scope.meeting.calendar:
            continue
        last = scope.meeting.calendar.previous(now)
        held, subject = (
            MeetingLog(scope).stored_reports.get(last),
            f"The report of {name} for {format_day(last)}",
        )
        if held is None:
            gaps = meeting_coverage(scope.but(as_of=last)).gaps
            yield warning(subject, " ".join(("is not stored.", *gaps)), _MEND_THE_REPORT)
        elif held.shortcomings.is_provisional:
            found = " ".join(("is incomplete.", *held.shortcomings.gaps))
            yield warning(subject, found, _MEND_THE_REPORT)


def _slack(slack: SlackStatus, now: datetime) -> Iterator[Diagnosis]:
    for hook in slack.dead_hooks:
        yield fault("Slack", f"{hook.name}: {hook.error}", "Make a new webhook, and restart.")
    if slack.oldest_queued_at and slack.oldest_queued_at + _LONGEST_QUEUE < now:
        found = f"a message has waited since {format_instant(slack.oldest_queued_at)}"
        yield warning("Slack", found, "See its error at /status/.")
    elif not slack.is_configured:
        yield ok("Slack", "not used")
    elif not slack.dead_hooks:
        yield ok("Slack", f"{slack.sent} sent, {slack.queued} queued, {slack.failed} failed")
