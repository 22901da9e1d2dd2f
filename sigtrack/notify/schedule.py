"""Queue the messages that go out by the clock, and say where each stands."""

import logging
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import auto

from django.conf import settings

from sigtrack.domain.meeting.slack import MessageKind
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.domain.times import format_moment
from sigtrack.domain.wording import Labelled
from sigtrack.notify import watch
from sigtrack.notify.occasions import Occasion, late_digest, occasions
from sigtrack.reports.meeting.report import meeting_coverage
from sigtrack.reports.scope import Scope, resolve_scope
from sigtrack.reports.status.health import sync_health
from sigtrack.store import notices, outbox
from sigtrack.store.models import Hook, OutboxMessage, Source
from sigtrack.store.subprojects.sources import is_hidden_git, is_lost

State = OutboxMessage.State

# No multiple of a polling interval, or every look could land on a poll in progress.
LOOK_EVERY = timedelta(seconds=190)
# This near to the end of its time, a message that names its gaps is better than none.
LAST_CALL = timedelta(minutes=15)
_UNSCHEDULED = {
    MessageKind.DIGEST: "The meeting’s time is unknown.",
    MessageKind.METRICS: "It goes only during a release cycle.",
}

logger = logging.getLogger(__name__)


def queue_messages(now: datetime, *, is_only_chance: bool = False) -> None:
    """Post each notice that is due, and queue it for Slack if it has a webhook.

    A scheduled run has one chance, and often a late one. So it waits for no source, sends a digest
    whose meeting has begun, and never follows a message with a more complete one.
    """
    scheduled = outbox.scheduled()
    for sig in dict.fromkeys(sig for sig, _ in scheduled):
        try:
            kinds = [kind for kind in MessageKind if (sig, kind) in scheduled]
            _queue_for(resolve_scope(sig, {}, now), kinds, is_only_chance)
        except Exception:  # one SIG must not silence the others
            logger.exception("Could not prepare the messages of %s", sig)


def _queue_for(scope: Scope, kinds: list[MessageKind], is_only_chance: bool) -> None:
    now = scope.as_of
    if is_only_chance and MessageKind.DIGEST in kinds and (late := late_digest(scope)):
        _queue_if_due(late, MessageKind.DIGEST, scope, is_only_chance)
    _post_last_digest(scope)
    for kind in kinds:
        for each in occasions(kind, scope):
            _queue_if_due(each, kind, scope, is_only_chance)
    is_watched = MessageKind.ALERTS in kinds
    turn = outbox.claim_watch(scope.sig.name, now, LOOK_EVERY) if is_watched else None
    if turn and not watch.is_catching_up(now):
        watch.look(turn, scope, outbox.STALE_AFTER if is_only_chance else watch.OUTAGE)


def _post_last_digest(scope: Scope) -> None:
    """Give the feed a digest that was missed. It is too late for Slack."""
    if calendar := scope.meeting.calendar:
        then = scope.but(as_of=calendar.previous(scope.as_of) - LAST_CALL)
        [occasion] = occasions(MessageKind.DIGEST, then)
        is_missed = not notices.has(occasion.key, only_complete=False)
        if is_missed and not (coverage := meeting_coverage(then)).is_provisional:
            notices.post(
                occasion.key, then.sig.name, occasion.message(coverage).to_json(), then.as_of
            )


def _queue_if_due(
    occasion: Occasion, kind: MessageKind, scope: Scope, is_only_chance: bool
) -> None:
    now, sig = scope.as_of, scope.sig.name
    start, end = occasion.window or (now, now)
    is_routed = outbox.webhook_for(sig, kind) is not None

    def is_dealt_with(key: str) -> bool:
        """A message that was withdrawn is due again, as when a cancellation is undone."""
        if not is_routed:
            return notices.has(occasion.key, only_complete=key == occasion.key)
        message = outbox.find(key)
        return message is not None and message.state != State.EXPIRED

    if not start <= now < end or is_dealt_with(occasion.key):
        return
    coverage = meeting_coverage(scope)
    key = occasion.key if is_only_chance else occasion.key_for(coverage)
    is_worth_waiting = key != occasion.key and now < end - LAST_CALL and _is_syncing(now)
    if is_worth_waiting or is_dealt_with(key):
        return
    message = occasion.message(coverage)
    notices.post(occasion.key, sig, message.to_json(), now, is_complete=key == occasion.key)
    if is_routed:
        outbox.withdraw(OutboxMessage.objects.filter(key__startswith=f"{occasion.key}:"))
        outbox.requeue(key, sig, kind, message.payload(), now, None if is_only_chance else end)


def _is_syncing(now: datetime) -> bool:
    """Tell whether waiting can help. A source that fails is tried again."""
    failing = Source.objects.exclude(due_at=None).filter(failures__gt=0)
    return watch.is_catching_up(now) or not all(is_lost(x) or is_hidden_git(x) for x in failing)


class Outlook(Labelled):
    SENT = auto()
    WAITING = auto()
    DEAD = auto()
    FAILED = auto()
    NEVER = auto()


@dataclass(frozen=True)
class Forecast:
    outlook: Outlook
    detail: str


def forecast(kind: MessageKind, occasion: Occasion, scope: Scope, now: datetime) -> Forecast:
    """Say what the schedule has done with the message, or will do."""
    if not scope.is_of_kubernetes:
        return Forecast(Outlook.NEVER, "Only the digest of the whole SIG is sent.")
    real, stopgap = outbox.find(occasion.key), outbox.find(f"{occasion.key}:incomplete")
    message, webhook = real or stopgap, outbox.routes().get((scope.sig.name, kind))
    if message and message.sent_at and kind is not MessageKind.ALERTS:
        lacking = "" if real else ", before every source had been read"
        return Forecast(Outlook.SENT, f"On {format_moment(message.sent_at)}{lacking}.")
    if not webhook:
        return Forecast(Outlook.NEVER, _why_unrouted(scope.sig.name, kind))
    if dead := Hook.objects.filter(pk=webhook.fingerprint).exclude(dead_at=None).first():
        return Forecast(Outlook.DEAD, f"{dead.error} Replace the webhook, and restart sigtrack.")
    if message and message.state == State.FAILED:
        return Forecast(Outlook.FAILED, message.error)
    if message and message.state == State.QUEUED:
        return Forecast(Outlook.WAITING, f"It is queued. {message.error}".strip())
    return _by_the_clock(kind, occasion, now)


def _by_the_clock(kind: MessageKind, occasion: Occasion, now: datetime) -> Forecast:
    if not occasion.window and kind in _UNSCHEDULED:
        return Forecast(Outlook.NEVER, _UNSCHEDULED[kind])
    start, end = occasion.window or (None, None)
    if end and end <= now:
        return Forecast(Outlook.NEVER, f"Its time ended on {format_moment(end)}.")
    if kind is MessageKind.ALERTS:
        when = "It goes on a change, with only what is new."
    elif start is None:
        when = "It goes 7 days and 1 day before the deadline."
    elif now < start:
        when = f"It goes on {format_moment(start)}."
    else:
        when = "It is due, and goes once the sources have been read."
    health = sync_health(now).overall
    if health.is_stalled or not health.is_polled:
        return Forecast(
            Outlook.NEVER, "Nothing runs the schedule. Start sigtrack without --no-sync."
        )
    return Forecast(Outlook.WAITING, when)


def _why_unrouted(sig: str, kind: MessageKind) -> str:
    config = settings.SIGTRACK
    if config.demo:
        return "The demo never sends."
    if not outbox.webhook_for(sig, kind):
        return "No webhook is set. Set SIGTRACK_SLACK_WEBHOOK."
    why = "One message covers all SIGs" if ALL_SIGS in config.sigs else f"SIGTRACK_SIGS lacks {sig}"
    return f"{why}. For one of its own, give it a webhook under [sigs.{sig}.webhooks]."
