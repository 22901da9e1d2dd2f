"""Find issues that may be about the same thing."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime

from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.items import ItemType, Ref, State
from sigtrack.domain.triage.lanes import Lane
from sigtrack.reports.triage.rows import ItemRow
from sigtrack.store.items.by_ref import items_as_of
from sigtrack.store.items.similar import nearest, originals

_MOST = 3


@dataclass(frozen=True, slots=True)
class SimilarIssue:
    repo: str
    number: int
    url: str
    title: str
    state: State
    is_likely: bool  # it is likely to be the original


def similar_issues(text: str, as_of: datetime) -> tuple[SimilarIssue, ...]:
    """Return the issues most like any text. It is a search, so do not call it for each row."""
    return tuple(_described(nearest(text, "", as_of, _MOST), as_of).values())


def earlier_issues(issue: ItemAsOf, body: str, as_of: datetime) -> tuple[SimilarIssue, ...]:
    """Return the earlier issues most like this one, led by the one that it may repeat."""
    likely = originals([issue.ref], as_of).values()
    refs = [*likely, *nearest(issue.snapshot.title, body, as_of, _MOST, before=issue)]
    return tuple(_described(refs, as_of, likely).values())[:_MOST]


def duplicates(rows: Iterable[ItemRow], as_of: datetime) -> dict[Ref, SimilarIssue]:
    """Map the issues that are still to be triaged to those that they may repeat."""
    refs = [row.ref for row in rows if row.type is ItemType.ISSUE and row.lane is Lane.TRIAGE]
    found = originals(refs, as_of)
    likely = set(found.values())
    described = _described(likely, as_of, likely)
    return {ref: described[other] for ref, other in found.items() if other in described}


def _described(
    refs: Collection[Ref], as_of: datetime, likely: Collection[Ref] = ()
) -> dict[Ref, SimilarIssue]:
    then = {ref: item.snapshot for ref, item in items_as_of(set(refs), as_of).items()}
    return {
        ref: SimilarIssue(
            ref.repo, ref.number, ref.url, then[ref].title, then[ref].state, ref in likely
        )
        for ref in refs
        if ref in then
    }
