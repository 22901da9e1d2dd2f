"""Issues that may be about the same thing."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime

from sigtrack.domain.items import ItemType, Ref, State
from sigtrack.domain.triage.lanes import Lane
from sigtrack.domain.words import Likeness, likeness, terms_of
from sigtrack.reports.triage.rows import ItemRow
from sigtrack.store.items.by_ref import items_as_of
from sigtrack.store.items.search import issues_like

_MOST = 3


@dataclass(frozen=True, slots=True)
class SimilarIssue:
    repo: str
    number: int
    url: str
    title: str
    state: State
    likeness: Likeness

    @property
    def is_likely(self) -> bool:
        return self.likeness is Likeness.LIKELY_DUPLICATE


def similar_issues(
    titles: Collection[tuple[Ref | None, str]], as_of: datetime
) -> list[tuple[SimilarIssue, ...]]:
    """For each title, the likeliest first. An issue is not like itself."""
    wanted = [(ref, terms := terms_of(title), issues_like(terms, as_of)) for ref, title in titles]
    items = items_as_of({each for *_, found in wanted for each in found}, as_of)

    def nearest(own: Ref | None, terms: frozenset[str], found: list[Ref]) -> list[SimilarIssue]:
        ranked = []
        for item in (items[ref] for ref in found if ref != own and ref in items):
            now, ref = item.snapshot, item.ref
            score, how = likeness(terms, terms_of(now.title))
            if how:
                row = SimilarIssue(ref.repo, ref.number, ref.url, now.title, now.state, how)
                ranked.append(((not row.is_likely, -score, -ref.number), row))
        return [row for _, row in sorted(ranked, key=lambda pair: pair[0])]

    return [tuple(nearest(*each)[:_MOST]) for each in wanted]


def duplicates(rows: Iterable[ItemRow], as_of: datetime) -> dict[Ref, SimilarIssue]:
    """For the issues among them that are still to be triaged."""
    asked = [(x.ref, x.title) for x in rows if x.type is ItemType.ISSUE and x.lane is Lane.TRIAGE]
    found = zip(asked, similar_issues(asked, as_of), strict=True)
    return {ref: others[0] for (ref, _), others in found if others and others[0].is_likely}
