"""When an item was active, and whose doing that was."""

from bisect import bisect_left, bisect_right
from datetime import datetime

from sigtrack.domain.history import Span
from sigtrack.domain.items import EventType, Item
from sigtrack.domain.rules import Activity
from sigtrack.domain.values import value

# A commit's author need not be who pushed it, so every push counts as the author's doing.
_PUSHES = (EventType.COMMITTED, EventType.FORCE_PUSHED)


@value
class Moments:
    """Each oldest first."""

    anyone: list[datetime]  # robots too
    author: list[datetime]
    others: list[datetime]

    def during(self, span: Span) -> "Moments":
        """Enough to tell, at any time in the span, when each last acted."""
        # The span's start is itself activity, so nothing earlier is needed for `anyone`.
        anyone = [at for at in _through(self.anyone, span) if at > span.start]
        return Moments(anyone, _through(self.author, span), _through(self.others, span))


def active_moments(item: Item, rules: Activity) -> Moments:
    # `updated_at` is the only trace of activity that the timeline lacks.
    anyone = {item.updated_at, *(event.at for event in item.events)}
    robots = set(filter(rules.is_robot, {event.actor for event in item.events}))
    author, others = set(), set()
    for event in item.events:
        if event.type is EventType.CROSS_REFERENCED:
            continue
        if event.type in _PUSHES or (event.actor and event.actor == item.author):
            author.add(max(event.at, item.created_at))
        elif event.actor and event.actor not in robots:
            others.add(event.at)
    return Moments(sorted(anyone), sorted(author), sorted(others))


def _through(moments: list[datetime], span: Span) -> list[datetime]:
    last_before = max(bisect_right(moments, span.start) - 1, 0)
    return moments[last_before : bisect_left(moments, span.end)]
