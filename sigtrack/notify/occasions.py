"""Decide which message of each kind a moment calls for, and when it goes out by itself."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, time, timedelta

from sigtrack.domain.meeting.slack import MessageKind
from sigtrack.domain.schedule import Deadline, Phase
from sigtrack.notify import alerts
from sigtrack.notify.digest import digest, metrics, reminder
from sigtrack.notify.message import Message, line, section
from sigtrack.reports.coverage import Coverage
from sigtrack.reports.keps.board import keps_report
from sigtrack.reports.keps.rows import gates_of
from sigtrack.reports.meeting.report import meeting_report
from sigtrack.reports.scope import Scope
from sigtrack.store.outbox import STALE_AFTER

DIGEST_LEAD = timedelta(hours=2)
REMINDER_DAYS = (1, 7)
METRICS_TIME = time(16)  # on Mondays, UTC


@dataclass(frozen=True)
class Occasion:
    key: str  # the key in the outbox, so that the schedule and the command never both send it
    compose: Callable[[], Message]  # builds a report, so it is called only when needed
    window: tuple[datetime, datetime] | None = None  # None if it goes only by hand
    early_until: datetime | None = None  # before this, one by hand is only a trial

    def by_hand(self, moment: datetime) -> "Occasion":
        is_early = self.early_until and moment < self.early_until
        return replace(self, key=f"{self.key}:early") if is_early else self

    def key_for(self, coverage: Coverage) -> str:
        """A message sent before its sources were read does not use up the real one's key."""
        return f"{self.key}:incomplete" if coverage.is_provisional else self.key

    def message(self, coverage: Coverage) -> Message:
        composed = self.compose()
        gaps = section("Gaps in the data", map(line, coverage.gaps), most=3)
        return replace(composed, sections=(*composed.sections, gaps))


def occasions(kind: MessageKind, scope: Scope) -> list[Occasion]:
    """Return one occasion, or for reminders one for each deadline ahead, nearest first."""
    match kind:
        case MessageKind.DIGEST:
            found = [_digest(scope)]
        case MessageKind.METRICS:
            found = [_metrics(scope)]
        case MessageKind.REMINDER:
            found = [_reminder(scope, deadline) for deadline in _gates_ahead(scope)]
        case MessageKind.ALERTS:
            found = [_alerts(scope)]
    return [replace(each, key=f"{kind}:{scope.sig.name}:{each.key}") for each in found]


def _digest(scope: Scope) -> Occasion:
    def compose() -> Message:
        return digest(meeting_report(scope, most_rows=0))

    if scope.meeting.calendar is None:
        return Occasion(_week(scope), compose)
    meeting = scope.meeting.calendar.coming(scope.as_of)
    day, start = scope.meeting.calendar.day_of(meeting), meeting - DIGEST_LEAD
    midnight = datetime.combine(day, time.min, scope.meeting.calendar.zone)
    return Occasion(str(day), compose, (start, meeting), min(midnight, start))


def late_digest(scope: Scope) -> Occasion | None:
    """Return the digest of a meeting that has lately begun, as it would have been at its start."""
    if (calendar := scope.meeting.calendar) is None:
        return None
    began = calendar.coming(scope.as_of - STALE_AFTER)
    if began > scope.as_of:
        return None
    [occasion] = occasions(MessageKind.DIGEST, scope.but(as_of=began))
    return replace(occasion, window=(began, began + STALE_AFTER))


def is_called_off(key: str, scope: Scope) -> bool:
    days = (entry.content.day for entry in scope.meeting.cancellations)
    return any(key.startswith(f"{MessageKind.DIGEST}:{scope.sig.name}:{day}") for day in days)


def _metrics(scope: Scope) -> Occasion:
    schedule, as_of = scope.schedule, scope.as_of
    start = datetime.combine(as_of.date() - timedelta(as_of.weekday()), METRICS_TIME, UTC)
    is_in_cycle = (
        schedule is not None
        and schedule.has_passed(Phase.CYCLE_START, as_of)
        and not schedule.has_passed(Phase.RELEASE, as_of)
    )
    window = (start, start + STALE_AFTER) if is_in_cycle else None
    return Occasion(_week(scope), lambda: metrics(keps_report(scope)), window)


def _gates_ahead(scope: Scope) -> list[Deadline]:
    if (schedule := scope.schedule) is None:
        return []
    return [d for d in schedule.deadlines if d.name in gates_of(schedule) and d.at > scope.as_of]


def _reminder(scope: Scope, deadline: Deadline) -> Occasion:
    def compose() -> Message:
        return reminder(keps_report(scope.but(deadline=deadline.name)), deadline)

    # The date is in the key, so a deadline that moves gets reminders again.
    key = f"{deadline.name}:{deadline.date}"
    for days in REMINDER_DAYS:
        if (start := deadline.at - timedelta(days)) <= scope.as_of:
            return Occasion(f"{key}:{days}d", compose, (start, start + STALE_AFTER))
    return Occasion(f"{key}:early", compose)


def _alerts(scope: Scope) -> Occasion:
    """Offer every alert that stands. The schedule sends only changes, through `notify.watch`."""
    return Occasion(
        str(scope.as_of.date()),
        lambda: alerts.batch(scope, "standing alerts", alerts.standing(scope)),
    )


def _week(scope: Scope) -> str:
    return f"{scope.as_of:%G-W%V}"
