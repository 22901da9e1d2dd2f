"""Keeping the source rows in line with the configuration."""

from datetime import datetime

from django.conf import settings
from django.db import transaction

from sigtrack.store import repos, version
from sigtrack.store.models import Source
from sigtrack.sync.git.step import repositories
from sigtrack.sync.github.credentials import has_credentials
from sigtrack.sync.github.step import poll_at_once

POLLED_KINDS = (Source.Kind.GIT, Source.Kind.GITHUB)


def register(kind: Source.Kind, now: datetime, *, with_reconcile: bool = False) -> None:
    """Make every configured source due. A poller calls this once, as it starts.

    A restart is how a new token or URL arrives, so earlier failures and quota are forgotten.
    """
    names, can_poll = _configured(kind), _can_poll(kind)
    with transaction.atomic():
        sources = Source.objects.select_for_update().filter(kind=kind)
        sources.update(quota_remaining=None, quota_limit=None, quota_resets_at=None)
        sources.exclude(name__in=names).update(state=Source.State.RETIRED, due_at=None)
        for name in names:
            source, _ = sources.get_or_create(kind=kind, name=name)
            if can_poll:
                make_due(source, now, with_reconcile=with_reconcile)
            else:
                sources.filter(name=name).update(state=Source.State.NO_TOKEN, due_at=None)
        version.advance()


def reclaim(kind: Source.Kind, now: datetime) -> None:
    """Take up a subproject that sigs.yaml now names, and what a one-off `sigtrack sync` stopped."""
    polled = Source.objects.filter(kind=kind, due_at__isnull=False).values_list("name", flat=True)
    running = set(polled)
    for name in _configured(kind):
        if name not in running and _can_poll(kind):
            make_due(Source.objects.get_or_create(kind=kind, name=name)[0], now)


@transaction.atomic
def make_due(source: Source, now: datetime, *, with_reconcile: bool = False) -> None:
    # Read it afresh and locked, so as not to put back a cursor that a step has since moved.
    source = Source.objects.select_for_update().get(pk=source.pk)
    source.state, source.due_at, source.failures = Source.State.SYNCING, now, 0
    source.progress = ""
    if source.kind == Source.Kind.GITHUB:
        poll_at_once(source, with_reconcile=with_reconcile)
    source.save()


def _configured(kind: Source.Kind) -> tuple[str, ...]:
    if kind == Source.Kind.GIT:
        return tuple(repositories())
    return () if settings.SIGTRACK.demo else repos.to_poll()


def _can_poll(kind: Source.Kind) -> bool:
    return kind == Source.Kind.GIT or has_credentials(settings.SIGTRACK)
