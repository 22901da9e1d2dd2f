"""Parts of prepared queries: which items matter to a SIG at a time. See `domain.presence`."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q, QuerySet

from sigtrack.domain.items import ItemType
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.store.bins import bins_between
from sigtrack.store.models import Presence, Span
from sigtrack.store.prepared import computed
from sigtrack.store.tags import tag


@dataclass(frozen=True)
class Selection:
    """A SIG's items, in one repository or in all but some."""

    sig: str
    repo: str | None = None
    excluded_repos: tuple[str, ...] = ()

    def includes(self, repo: str) -> bool:
        return repo == self.repo if self.repo else repo not in self.excluded_repos


EVERYTHING = Selection(ALL_SIGS)


def between(
    selection: Selection, since: datetime, until: datetime, kind: ItemType | None = None
) -> QuerySet[Presence]:
    """Open or active in (since, until]. If the two are one moment, open at that moment."""
    return Presence.objects.filter(
        in_repos(selection),
        Q(type=kind) if kind else Q(),
        sig=selection.sig,
        bin__among=computed(bins_between, since, until),
        end__gt=since,
        start__lte=until,
    )


def spans_at(present: QuerySet[Presence], moment: datetime) -> QuerySet[Span]:
    return Span.objects.filter(
        item__each_of=present.values("item"), start__lte=moment, end__gt=moment
    )


def in_repos(selection: Selection) -> Q:
    return Q(repo=selection.repo) if selection.repo else ~Q(repo__in=selection.excluded_repos)


def in_sig(selection: Selection) -> Q:
    """For spans."""
    return Q() if selection.sig == ALL_SIGS else Q(sigs__contains=tag(selection.sig))
