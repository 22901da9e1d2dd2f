"""Work out when an item matters to each SIG, so that a page reads only the items that it needs.

It matters while it is open and has the SIG's label. While closed with the label, it matters at each
moment that something happens to it: an empty interval, which is in force at no time.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime

from sigtrack.domain.history.replay import Span
from sigtrack.domain.items import State
from sigtrack.domain.sigs import ALL_SIGS, groups_of


def presences_of(
    spans: Sequence[Span], activity: Sequence[datetime]
) -> Iterator[tuple[str, datetime, datetime]]:
    """Yield each SIG with a half-open interval in which the item matters to it.

    Every item also belongs to ALL_SIGS.
    """
    starts_by_end: dict[str, dict[datetime, datetime]] = defaultdict(dict)
    for span in spans:
        is_open = span.snapshot.state is State.OPEN
        stirred = () if is_open else [at for at in activity if span.start < at < span.end]
        for sig in {ALL_SIGS, *groups_of(span.snapshot.labels)}:
            found = starts_by_end[sig]
            if is_open:
                found[span.end] = found.pop(span.start, span.start)  # extends the last interval
            else:
                for at in (span.start, *stirred):
                    found.setdefault(at, at)
    return ((sig, start, end) for sig, of in starts_by_end.items() for end, start in of.items())
