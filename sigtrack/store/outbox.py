"""The outbox, and the state of each webhook. Every claim is one conditional update."""

from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db.models import QuerySet

from sigtrack.config import Config
from sigtrack.domain.slack import Kind, Webhook
from sigtrack.store.models import Hook, OutboxMessage, Watch

State = OutboxMessage.State

# Well over a request's time limit, so only a sender that was killed lets a claim run out.
_CLAIM = timedelta(seconds=60)


def webhook_for(sig: str, kind: str) -> Webhook | None:
    """The most specific that is configured."""
    config: Config = settings.SIGTRACK
    if config.demo:
        return None
    return (
        config.of_sig(sig).webhooks.find(kind, f"sigs.{sig}")
        or config.file.slack.webhooks.find(kind, "slack")
        or (config.slack_webhook and Webhook("SIGTRACK_SLACK_WEBHOOK", config.slack_webhook))
        or None
    )


def routes() -> dict[tuple[str, Kind], Webhook]:
    """For the SIGs that are polled or have a webhook of their own. It makes no query."""
    config: Config = settings.SIGTRACK
    others = [name for name, sig in config.file.sigs.items() if sig.webhooks.model_fields_set]
    return {
        (sig, kind): webhook
        for sig in (*config.sigs, *others)
        for kind in Kind
        if (webhook := webhook_for(sig, kind))
    }


def enqueue(
    key: str,
    sig: str,
    kind: Kind,
    payload: dict[str, Any],
    now: datetime,
    expires_at: datetime | None = None,
) -> OutboxMessage:
    """A key is queued once, however many ask."""
    fields = {"sig": sig, "kind": kind, "payload": payload, "expires_at": expires_at}
    return OutboxMessage.objects.get_or_create(key=key, defaults=fields | {"created_at": now})[0]


def requeue(key: str, payload: dict[str, Any]) -> None:
    """Give a message that was never delivered a fresh start."""
    unsent = OutboxMessage.objects.filter(key=key).exclude(state=State.SENT)
    unsent.update(state=State.QUEUED, payload=payload, attempts=0, retry_at=None, expires_at=None)


def holds(key: str) -> bool:
    return OutboxMessage.objects.filter(key=key).exists()


def queued() -> QuerySet[OutboxMessage]:
    return OutboxMessage.objects.filter(state=State.QUEUED).order_by("pk")


def hook_of(webhook: Webhook, now: datetime) -> Hook:
    return Hook.objects.get_or_create(pk=webhook.fingerprint, defaults={"free_at": now})[0]


def claim(hook: Hook, now: datetime) -> bool:
    """Become the hook's one sender, until `free_at` is set again."""
    free = Hook.objects.filter(pk=hook.pk, dead_at=None, free_at__lte=now)
    return bool(free.update(free_at=now + _CLAIM))


def revive(webhook: Webhook) -> None:
    Hook.objects.filter(pk=webhook.fingerprint).update(dead_at=None, error="")


def claim_watch(sig: str, now: datetime, every: timedelta) -> Watch | None:
    """The SIG's watch, if it is due. Its next turn is set first, so a failure waits too."""
    watch, _ = Watch.objects.get_or_create(sig=sig, defaults={"due_at": now})
    due = Watch.objects.filter(sig=sig, due_at__lte=now)
    return watch if watch.due_at <= now and due.update(due_at=now + every) else None
