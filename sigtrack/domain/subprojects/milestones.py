"""A repository's milestones name its releases, and say when each is due and when it is over."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime

from sigtrack.domain.releases import Release


@dataclass(frozen=True, slots=True)
class Milestone:
    """This is a version of a milestone, from when it was first seen. GitHub keeps no history."""

    repo: str
    number: int
    seen_at: datetime
    title: str | None  # None once it has been deleted
    created_at: datetime | None = None
    due_on: datetime | None = None  # only its day in UTC means anything
    closed_at: datetime | None = None


def histories(versions: Iterable[Milestone]) -> Iterable[list[Milestone]]:
    """Return each milestone's versions, oldest first."""
    found = defaultdict(list)
    for version in sorted(versions, key=lambda x: (x.number, x.seen_at)):
        found[version.number].append(version)
    return found.values()


def of_releases(versions: Iterable[Milestone], as_of: datetime) -> dict[Release, Milestone]:
    """Return each release's milestone as it stood then. Of two, an open or a newer one counts."""
    stood = sorted(_stood(versions, as_of), key=lambda x: x.closed_at is None)
    return {release: x for x in stood if (release := Release.match(x.title))}


def _stood(versions: Iterable[Milestone], as_of: datetime) -> Iterator[Milestone]:
    """Yield each under its last title. Only its creation and its closing can be dated back."""
    for history in histories(versions):
        seen = [x for x in history if x.seen_at <= as_of]
        then = seen[-1] if seen else replace(history[0], due_on=None)
        if not (then.title and (seen or (then.created_at or then.seen_at) <= as_of)):
            continue
        closings = (x.closed_at for x in (then, *history[len(seen) :]) if x.closed_at)
        closed_at = max((at for at in closings if at <= as_of), default=None)
        yield replace(then, title=[x.title for x in history if x.title][-1], closed_at=closed_at)
