"""Keep the outbox, and the state of each webhook. Every claim is one conditional update."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import starmap
from typing import Any

from django.conf import settings
from django.db.models import QuerySet

from sigtrack.config import Config
from sigtrack.domain.meeting.slack import MessageKind, Webhook
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.domain.stored import SentMessage
from sigtrack.store.cache import Version, writing
from sigtrack.store.files.sigs import followed
from sigtrack.store.models import Hook, OutboxMessage, Watch

State = OutboxMessage.State

# Well over a request's time limit, so only a sender that was killed lets a claim run out.
_CLAIM = timedelta(seconds=60)

STALE_AFTER = timedelta(hours=12)


def webhook_for(sig: str, kind: str) -> Webhook | None:
    """Return the most specific webhook that is configured."""
    config: Config = settings.SIGTRACK
    if config.demo:
        return None
    return (
        config.of_sig(sig).webhooks.find(kind, f"sigs.{sig}")
        or config.file.slack.webhooks.find(kind, "slack")
        or (config.slack_webhook and Webhook("SIGTRACK_SLACK_WEBHOOK", config.slack_webhook))
        or None
    )


def scheduled() -> list[tuple[str, MessageKind]]:
    """Return the messages that go by the clock, for SIGs that are polled or have a webhook."""
    config: Config = settings.SIGTRACK
    others = [name for name, sig in config.file.sigs.items() if sig.webhooks.model_fields_set]
    pairs = [(sig, kind) for sig in (*config.sigs, *others) for kind in MessageKind]
    if ALL_SIGS in config.sigs:
        # One message of each other kind covers them all, but each has its own meeting.
        pairs += ((sig, MessageKind.DIGEST) for sig in followed())
    return list(dict.fromkeys(pairs))


def routes() -> dict[tuple[str, MessageKind], Webhook]:
    """Return the webhooks of those that have one."""
    return {pair: webhook for pair in scheduled() if (webhook := webhook_for(*pair))}


@writing(Version.STATUS)
def enqueue(
    key: str,
    sig: str,
    kind: MessageKind,
    payload: dict[str, Any],
    now: datetime,
    expires_at: datetime | None = None,
) -> OutboxMessage:
    """Queue a key once, however many ask. Every message expires, or it would be sent stale."""
    times = {"created_at": now, "expires_at": expires_at or now + STALE_AFTER}
    fields = {"sig": sig, "kind": kind, "payload": payload, **times}
    return OutboxMessage.objects.get_or_create(key=key, defaults=fields)[0]


@writing(Version.STATUS)
def requeue(
    key: str,
    sig: str,
    kind: MessageKind,
    payload: dict[str, Any],
    now: datetime,
    expires_at: datetime | None = None,
) -> OutboxMessage:
    """Queue a message as `enqueue` does, but give one that was never delivered a fresh start."""
    fresh = {"payload": payload, "expires_at": expires_at or now + STALE_AFTER, "retry_at": None}
    unsent = OutboxMessage.objects.filter(key=key).exclude(state=State.SENT)
    unsent.update(state=State.QUEUED, attempts=0, **fresh)
    return enqueue(key, sig, kind, payload, now, expires_at)


@writing(Version.STATUS)
def withdraw(messages: QuerySet[OutboxMessage]) -> None:
    messages.filter(state=State.QUEUED).update(state=State.EXPIRED)


@writing(Version.STATUS)
def clear_naming(repo: str) -> None:
    """Withdraw and empty the messages that link to the repository. Their keys stay."""
    naming = OutboxMessage.objects.filter(payload__icontains=f"/{repo}/")
    withdraw(naming)
    naming.update(payload={})


def every_sent() -> Iterator[SentMessage]:
    rows = OutboxMessage.objects.exclude(sent_at=None).order_by("pk")
    return starmap(SentMessage, rows.values_list("key", "sig", "kind", "sent_at"))


@writing(Version.STATUS)
def restore_sent(sent: SentMessage) -> None:
    outcome = {"state": State.SENT, "sent_at": sent.sent_at}
    rest = {"sig": sent.sig, "kind": sent.kind, "payload": {}, "created_at": sent.sent_at}
    OutboxMessage.objects.update_or_create(
        key=sent.key, defaults=outcome, create_defaults=outcome | rest
    )


def find(key: str) -> OutboxMessage | None:
    return OutboxMessage.objects.defer("payload").filter(key=key).first()


def queued() -> QuerySet[OutboxMessage]:
    return OutboxMessage.objects.filter(state=State.QUEUED).order_by("pk")


def hook_of(webhook: Webhook, now: datetime) -> Hook:
    return Hook.objects.get_or_create(pk=webhook.fingerprint, defaults={"free_at": now})[0]


def claim(hook: Hook, now: datetime) -> bool:
    """Become the hook's one sender, until `free_at` is set again."""
    free = Hook.objects.filter(pk=hook.pk, dead_at=None, free_at__lte=now)
    return bool(free.update(free_at=now + _CLAIM))


@writing(Version.STATUS)
def revive(webhook: Webhook) -> None:
    Hook.objects.filter(pk=webhook.fingerprint).update(dead_at=None, error="")


def claim_watch(sig: str, now: datetime, every: timedelta) -> Watch | None:
    """Return the SIG's watch if it is due. Its next turn is set first, so a failure waits too."""
    watch, _ = Watch.objects.get_or_create(sig=sig, defaults={"due_at": now})
    due = Watch.objects.filter(sig=sig, due_at__lte=now)
    return watch if watch.due_at <= now and due.update(due_at=now + every) else None
