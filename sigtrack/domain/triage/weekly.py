"""Count the table of pull requests that opens a SIG's weekly meeting."""

from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from enum import StrEnum

from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.items import Ref, State


class Cell(StrEnum):
    OPEN = "open"
    CREATED = "created"
    UPDATED = "updated"
    CLOSED = "closed"
    MERGED = "merged"
    # The rest of the change in the total, which hand-made tables leave out.
    REOPENED = "reopened"
    LABELED = "labeled"
    UNLABELED = "unlabeled"

    @property
    def label(self) -> str:
        relabelled = {Cell.LABELED: "Labelled into the SIG", Cell.UNLABELED: "Labelled out of it"}
        return relabelled.get(self, self.capitalize())


def tabulate(
    is_ours: Callable[[ItemAsOf], bool],
    since: datetime,
    before: Mapping[Ref, bool],
    now: Iterable[ItemAsOf],
) -> dict[Ref, list[Cell]]:
    """Return the cells of each item, given how the items stand now.

    `before` has those that were open at `since`, with whether they were the SIG's then.

    The cells add up: open = open before + created + reopened + labeled - closed - merged
    - unlabeled.
    """
    return {item.ref: _cells(is_ours(item), since, before.get(item.ref), item) for item in now}


def _cells(is_ours: bool, since: datetime, was_counted: bool | None, now: ItemAsOf) -> list[Cell]:
    was_open = was_counted is not None
    if not is_ours:
        return [Cell.UNLABELED] if was_counted else []

    cells = []
    if now.is_open:
        cells.append(Cell.OPEN)
    elif now.snapshot.closed_at and now.snapshot.closed_at > since:
        cells.append(Cell.MERGED if now.snapshot.state is State.MERGED else Cell.CLOSED)
    if now.created_at > since:
        return [*cells, Cell.CREATED]
    if cells and not was_counted:
        cells.append(Cell.LABELED if was_open else Cell.REOPENED)
    if now.last_activity > since:
        cells.append(Cell.UPDATED)
    return cells
