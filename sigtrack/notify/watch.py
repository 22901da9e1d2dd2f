"""Tell which alerts are news, and queue them as one message."""

import hashlib
from datetime import datetime, timedelta

from sigtrack.domain.meeting.slack import MessageKind
from sigtrack.domain.times import format_instant
from sigtrack.notify.alerts import Alert, batch, standing
from sigtrack.reports.scope import Scope
from sigtrack.store import notices, outbox
from sigtrack.store.cache import atomic
from sigtrack.store.items.visibility import hidden
from sigtrack.store.models import Coverage, Source, Watch

# An alert that comes back sooner than this is flapping, and is no news.
_FORGET_AFTER = timedelta(days=1)
OUTAGE = timedelta(hours=1)
_OVERDUE = timedelta(minutes=10)
_MOST_IN_A_CATCH_UP = 3


def is_catching_up(now: datetime) -> bool:
    """While a source is at work, or has yet to resume, the data is only part of the story."""
    polled = Source.objects.exclude(due_at=None)
    busy = polled.filter(state__in=(Source.State.SYNCING, Source.State.RATE_LIMITED))
    return (busy | polled.filter(due_at__lt=now - _OVERDUE)).exists()


def look(watch: Watch, scope: Scope, outage: timedelta = OUTAGE) -> None:
    """After a pause longer than `outage`, the message names only a few alerts of each kind."""
    now, before = scope.as_of, _basis(scope)
    alerts, basis = standing(scope), _basis(scope)
    is_backfill = not watch.basis == before == basis

    def is_news(alert: Alert) -> bool:
        is_unseen = alert.subject not in watch.seen and not alert.is_old
        return is_unseen and (alert.despite_backfill or not is_backfill)

    news = {name: [a for a in each if is_news(a)] for name, each in alerts.items()}
    horizon = format_instant(now - _FORGET_AFTER)
    seen = {key: last for key, last in watch.seen.items() if last > horizon}
    seen |= {a.subject: format_instant(now) for each in alerts.values() for a in each}
    with atomic():
        unchanged = Watch.objects.filter(sig=watch.sig, looked_at=watch.looked_at)
        is_ours = unchanged.update(looked_at=now, basis=before, seen=seen)
        if is_ours and watch.looked_at and any(news.values()):
            if now - watch.looked_at > outage:
                message = batch(scope, "catching up after a pause", news, _MOST_IN_A_CATCH_UP)
            else:
                message = batch(scope, "new alerts", news)
            key = f"{MessageKind.ALERTS}:{watch.sig}:{format_instant(now)}"
            notices.post(key, watch.sig, message.to_json(), now)
            if outbox.webhook_for(watch.sig, MessageKind.ALERTS):
                outbox.enqueue(key, watch.sig, MessageKind.ALERTS, message.payload(), now)


def _basis(scope: Scope) -> str:
    """Return a digest that changes as we see more of the project, not as the project changes."""
    sources = Source.objects.order_by("pk").values_list("name", "last_success_at", "progress")
    covered = Coverage.objects.order_by("source", "repo", "sig")
    parts = (
        str(scope.release),
        sorted(hidden()),
        [(name, bool(success) or progress) for name, success, progress in sources],
        [(row.repo, row.sig, row.since or row.through) for row in covered],
    )
    return hashlib.sha256(repr(parts).encode()).hexdigest()
