"""The chore that queues whatever has come due."""

import logging
from datetime import datetime, timedelta

from sigtrack.domain.slack import Kind
from sigtrack.notify import watch
from sigtrack.notify.occasions import occasions
from sigtrack.reports.scope import Scope, resolve_scope
from sigtrack.store import outbox

# No multiple of a polling interval, or every look could land on a poll in progress.
LOOK_EVERY = timedelta(seconds=190)
# After this, a message that names its gaps is better than none.
_WAIT_FOR_SYNC = timedelta(minutes=30)

logger = logging.getLogger(__name__)


def queue_messages(now: datetime) -> None:
    routes = outbox.routes()
    for sig in dict.fromkeys(sig for sig, _ in routes):
        try:
            _queue_for(sig, [kind for kind in Kind if (sig, kind) in routes], now)
        except Exception:  # one SIG must not silence the others
            logger.exception("Could not prepare the Slack messages of %s", sig)


def _queue_for(sig: str, kinds: list[Kind], now: datetime) -> None:
    if not (turn := outbox.claim_watch(sig, now, LOOK_EVERY)):
        return
    scope, is_catching_up = resolve_scope(sig, {}, now), watch.is_catching_up(now)
    for kind in kinds:
        _queue_due(kind, scope, _WAIT_FOR_SYNC if is_catching_up else timedelta())
    if Kind.ALERTS in kinds and not is_catching_up:
        watch.look(turn, scope)


def _queue_due(kind: Kind, scope: Scope, delay: timedelta) -> None:
    for each in occasions(kind, scope):
        if each.window is None:
            continue
        start, end = each.window
        if start + delay <= scope.as_of < end and not outbox.holds(each.key):
            payload = each.compose().payload()
            outbox.enqueue(each.key, scope.sig.name, kind, payload, scope.as_of, expires_at=end)
