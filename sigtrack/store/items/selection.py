"""These parts of queries select the items that matter to a SIG at a time."""

from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

from django.db.models import Q, QuerySet

from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.items import ItemType
from sigtrack.domain.sigs import ALL_SIGS, has_label_of
from sigtrack.store.fields import tag
from sigtrack.store.items.bins import bins_between
from sigtrack.store.models import Presence, Span


@dataclass(frozen=True)
class Selection:
    """A SIG has all the items of its own repositories, and elsewhere those with its label."""

    sig: str
    repos: tuple[str, ...] = ()  # if there are any, only these
    excluded_repos: tuple[str, ...] = ()  # otherwise, all but these
    own_repos: tuple[str, ...] = ()
    dropped_repos: tuple[str, ...] = ()  # left out even where `repos` has them

    def includes(self, repo: str) -> bool:
        if repo in self.dropped_repos:
            return False
        return repo in self.repos if self.repos else repo not in self.excluded_repos

    def is_ours(self, item: ItemAsOf) -> bool:
        return item.ref.repo in self.own_repos or has_label_of(self.sig, item.snapshot.labels)


def between(
    selection: Selection, since: datetime, until: datetime, kind: ItemType | None = None
) -> QuerySet[Presence]:
    """Select items open or active in (since, until], or open at that moment if the two are one."""
    return _present(selection, kind).filter(
        bin__among=bins_between(since, until), end__gt=since, start__lte=until
    )


@lru_cache(maxsize=256)  # building these conditions takes longer than running them
def _present(selection: Selection, kind: ItemType | None) -> QuerySet[Presence]:
    of_kind = Q(type=kind) if kind else Q()
    return Presence.objects.filter(in_repos(selection), of_kind, filed_under_sig(selection))


def spans_at(present: QuerySet[Presence], moment: datetime) -> QuerySet[Span]:
    return Span.objects.filter(
        item__each_of=present.values("item"), start__lte=moment, end__gt=moment
    )


def in_repos(selection: Selection) -> Q:
    if selection.repos:
        return Q(repo__in=list(filter(selection.includes, selection.repos)))
    return ~Q(repo__in=(*selection.excluded_repos, *selection.dropped_repos))


def filed_under_sig(selection: Selection) -> Q:
    """Filter a table that has a row for each SIG, and one for ALL_SIGS."""
    sig, own = selection.sig, Q(repo__in=selection.own_repos)
    if not selection.own_repos:
        return Q(sig=sig)
    # The first term is for the index.
    return Q(sig__in=(sig, ALL_SIGS)) & ((Q(sig=sig) & ~own) | (Q(sig=ALL_SIGS) & own))


def in_sig(selection: Selection) -> Q:
    """Filter spans to those of the selection's SIG."""
    if selection.sig == ALL_SIGS:
        return Q()
    return Q(sigs__contains=tag(selection.sig)) | Q(repo__in=selection.own_repos)
