"""Empty the outbox. A sender claims the hook, posts, and records the reply, in three steps."""

import time
from datetime import datetime, timedelta

from sigtrack import clock
from sigtrack.domain.meeting.slack import Webhook
from sigtrack.notify.client import PostOutcome, SlackReply, post
from sigtrack.notify.occasions import is_called_off
from sigtrack.reports.scope import resolve_scope
from sigtrack.store import outbox
from sigtrack.store.cache import Version, writing
from sigtrack.store.models import Hook, OutboxMessage

State = OutboxMessage.State

PATIENCE = timedelta(seconds=40)  # how long a command waits for its message
_GAP = timedelta(seconds=1)
_CLOCK_STEP = timedelta(seconds=1)  # the clock rounds down, so a wait must allow for it
_LONGEST_BACKOFF = timedelta(minutes=15)
_ROUNDS_PER_TICK = 4


class NotDeliveredError(Exception):
    """The message says why, and is fit to show."""


def send_messages(now: datetime) -> None:
    """Send what is due, but leave a long queue to later ticks so as not to hold a worker."""
    if not outbox.routes():
        return
    for _ in range(_ROUNDS_PER_TICK):
        if not _send_round(now) or not outbox.queued().exists():
            return
        time.sleep((_GAP + _CLOCK_STEP).total_seconds())


def send_all(now: datetime) -> list[str]:
    """Try every queued message until it is sent, on a dead hook too, and say why any was not."""
    for webhook in outbox.routes().values():
        outbox.revive(webhook)
    waiting, failures = list(outbox.queued()), []
    send_messages(now)
    for message in waiting:
        message.refresh_from_db()
        if message.state != State.EXPIRED and (
            hook := outbox.webhook_for(message.sig, message.kind)
        ):
            try:
                send_and_wait(message, hook)
            except NotDeliveredError as error:
                failures.append(f"{message.key} was not delivered. {error}")
    return failures


def send_and_wait(message: OutboxMessage, webhook: Webhook) -> None:
    """Return once the message is delivered, by this process or by another."""
    deadline = clock.now() + PATIENCE
    while True:
        _attempt(message, webhook)
        message.refresh_from_db()
        if message.state == State.SENT:
            return
        if message.state == State.EXPIRED:
            raise NotDeliveredError("It was withdrawn before it could be sent.")
        if message.state == State.FAILED:
            raise NotDeliveredError(message.error)
        hook = outbox.hook_of(webhook, now := clock.now())
        if hook.dead_at:
            raise NotDeliveredError(
                f"The webhook in {webhook.name} is dead. {hook.error} "
                "The message stays queued, and goes out if the webhook is replaced in time."
            )
        # A far `free_at` may be another sender's claim, which ends early, so that is waited out.
        if max(now, message.retry_at or now) > deadline:
            cause = message.error or "The webhook is busy or rate limited."
            raise NotDeliveredError(f"{cause} The message stays queued for a later run.")
        time.sleep(0.25)


def _send_round(now: datetime) -> bool:
    """Offer each hook its oldest message that is due, and tell whether any was delivered."""
    offered: set[str] = set()
    delivered, everyone = False, resolve_scope(None, {}, now)
    for message in list(outbox.queued().defer("payload")):
        is_stale = message.expires_at and message.expires_at <= now
        if is_stale or is_called_off(message.key, everyone.for_sig(message.sig)):
            outbox.withdraw(OutboxMessage.objects.filter(pk=message.pk))
            continue
        if not (webhook := outbox.webhook_for(message.sig, message.kind)):
            continue
        if webhook.fingerprint not in offered and _is_due(message):
            offered.add(webhook.fingerprint)
            delivered |= _attempt(message, webhook)
    return delivered


def _is_due(message: OutboxMessage) -> bool:
    is_waiting = message.retry_at is not None and message.retry_at > clock.now()
    return message.state == State.QUEUED and not is_waiting


def _attempt(message: OutboxMessage, webhook: Webhook) -> bool:
    hook = outbox.hook_of(webhook, clock.now())
    if not _is_due(message) or not outbox.claim(hook, clock.now()):
        return False
    # The hook's last holder may have sent it since we read it.
    message = OutboxMessage.objects.get(pk=message.pk)
    if not _is_due(message):
        Hook.objects.filter(pk=hook.pk).update(free_at=clock.now())
        return False
    reply = post(webhook, message.payload)
    _record(reply, message, hook, clock.now())
    return reply.verdict is PostOutcome.DELIVERED


@writing(Version.STATUS)
def _record(reply: SlackReply, message: OutboxMessage, hook: Hook, now: datetime) -> None:
    message.attempts += 1
    message.error = reply.error
    hook.free_at = now + max(reply.wait, _GAP) + _CLOCK_STEP
    match reply.verdict:
        case PostOutcome.DELIVERED:
            message.state, message.sent_at = State.SENT, now
        case PostOutcome.RATE_LIMITED:
            message.retry_at = hook.free_at
        case PostOutcome.TRY_AGAIN:
            backoff = timedelta(seconds=2 ** min(message.attempts, 12))
            message.retry_at = now + min(backoff, _LONGEST_BACKOFF)
        case PostOutcome.BAD_MESSAGE:
            message.state = State.FAILED
        case PostOutcome.DEAD_HOOK:
            hook.dead_at, hook.error = now, reply.error
    message.save()
    hook.save()
