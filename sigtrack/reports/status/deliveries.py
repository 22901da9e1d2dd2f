"""Report how the messages to Slack are doing."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count

from sigtrack.reports.tables import Column, Medium
from sigtrack.store import outbox
from sigtrack.store.models import Hook, OutboxMessage

State = OutboxMessage.State

RECENT = 15


@dataclass(frozen=True)
class Delivery:
    key: str
    state: State
    attempts: int
    created_at: datetime
    sent_at: datetime | None
    error: str | None


DELIVERY_COLUMNS: tuple[Column[Delivery], ...] = (
    Column("Message", lambda row: row.key),
    Column("State", lambda row: row.state),
    Column("Attempts", lambda row: row.attempts, is_number=True),
    Column("Queued", lambda row: row.created_at, is_number=True),
    Column("Sent", lambda row: row.sent_at, is_number=True),
    Column("Error", lambda row: row.error, Medium.EXPORT),
)


@dataclass(frozen=True)
class DeadHook:
    name: str  # the name of its setting
    since: datetime
    error: str


@dataclass(frozen=True)
class SlackStatus:
    is_configured: bool
    queued: int
    sent: int
    failed: int
    expired: int
    oldest_queued_at: datetime | None
    dead_hooks: tuple[DeadHook, ...]  # only hooks that are still configured
    recent: tuple[Delivery, ...]


def slack_status() -> SlackStatus:
    webhooks = {webhook.name: webhook for webhook in outbox.routes().values()}
    dead = {hook.fingerprint: hook for hook in Hook.objects.exclude(dead_at=None)}
    counts = dict(OutboxMessage.objects.values_list("state").annotate(Count("pk")))
    return SlackStatus(
        is_configured=bool(webhooks),
        queued=counts.get(State.QUEUED, 0),
        sent=counts.get(State.SENT, 0),
        failed=counts.get(State.FAILED, 0),
        expired=counts.get(State.EXPIRED, 0),
        oldest_queued_at=outbox.queued().values_list("created_at", flat=True).first(),
        dead_hooks=tuple(
            DeadHook(name, hook.dead_at, hook.error)
            for name, webhook in webhooks.items()
            if (hook := dead.get(webhook.fingerprint)) and hook.dead_at
        ),
        recent=tuple(
            Delivery(m.key, State(m.state), m.attempts, m.created_at, m.sent_at, m.error or None)
            for m in OutboxMessage.objects.defer("payload").order_by("-pk")[:RECENT]
        ),
    )
