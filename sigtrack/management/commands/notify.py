import json
from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser

from sigtrack import clock
from sigtrack.domain.meeting.slack import MessageKind, Webhook
from sigtrack.management import base
from sigtrack.notify.delivery import NotDeliveredError, send_and_wait
from sigtrack.notify.occasions import occasions
from sigtrack.reports.meeting.report import meeting_coverage
from sigtrack.reports.scope import resolve_scope
from sigtrack.store import notices, outbox
from sigtrack.store.models import OutboxMessage


class Command(base.Command):
    help = "Send one message to Slack, once."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("kind", choices=[kind.value for kind in MessageKind])
        parser.add_argument("--sig", help="node, sig-node, or all; default: the first polled SIG")
        parser.add_argument("--as-of", help="an ISO 8601 time or date; default: now")
        parser.add_argument("--dry-run", action="store_true", help="only print the payload")
        parser.add_argument("--revive", action="store_true", help="try a dead webhook again")

    def handle(self, *, kind: str, dry_run: bool, revive: bool, **options: Any) -> None:
        with self.reading():
            scope = resolve_scope(options["sig"], options, now := clock.now())
            occasion = next(iter(occasions(MessageKind(kind), scope)), None)
            if occasion is None:
                raise CommandError("No deadline is known to be ahead, so there is no reminder.")
            coverage = meeting_coverage(scope)
            payload = (message := occasion.message(coverage)).payload()
        if dry_run:
            self.stdout.write(json.dumps(payload, indent=2))
            return
        webhook = _webhook(scope.sig.name, kind)
        if revive:
            outbox.revive(webhook)
        occasion = occasion.by_hand(min(scope.as_of, now))
        real = outbox.find(occasion.key)
        key = occasion.key if real and real.sent_at else occasion.key_for(coverage)
        is_complete = not coverage.is_provisional
        notices.post(occasion.key, scope.sig.name, message.to_json(), now, is_complete=is_complete)
        self._send(outbox.requeue(key, scope.sig.name, MessageKind(kind), payload, now), webhook)

    def _send(self, message: OutboxMessage, webhook: Webhook) -> None:
        key = message.key
        if message.sent_at:
            self.stdout.write(f"{key} was already sent, so nothing was sent now.")
            return
        try:
            send_and_wait(message, webhook)
        except NotDeliveredError as error:
            raise CommandError(f"{key} was not delivered. {error}") from None
        self.stdout.write(f"Sent {key} through {webhook.name}.")


def _webhook(sig: str, kind: str) -> Webhook:
    if webhook := outbox.webhook_for(sig, kind):
        return webhook
    if settings.SIGTRACK.demo:
        raise CommandError("The demo never sends. Add --dry-run to see the message.")
    raise CommandError(
        f"No Slack webhook is set for {sig}. Set SIGTRACK_SLACK_WEBHOOK, or "
        f"sigs.{sig}.webhooks.{kind} in the TOML file, or add --dry-run to see the message."
    )
