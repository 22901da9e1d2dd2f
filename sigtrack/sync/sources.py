"""Keeping the source rows in line with the configuration."""

from datetime import datetime

from django.conf import settings
from django.db import transaction

from sigtrack.store.models import Source
from sigtrack.sync.git.step import repositories
from sigtrack.sync.github.credentials import has_credentials
from sigtrack.sync.github.step import poll_at_once

POLLED_KINDS = (Source.Kind.GIT, Source.Kind.GITHUB)


def register(kind: Source.Kind, now: datetime, *, with_reconcile: bool = False) -> None:
    """Make every configured source due. A poller calls this once, as it starts.

    A restart is how a new token or URL arrives, so earlier failures are forgiven.
    """
    config = settings.SIGTRACK
    is_git = kind is Source.Kind.GIT
    names = list(repositories()) if is_git else [] if config.demo else config.polled_repos
    can_poll = is_git or has_credentials(config)
    with transaction.atomic():
        sources = Source.objects.select_for_update().filter(kind=kind)
        sources.exclude(name__in=names).update(state=Source.State.RETIRED, due_at=None)
        for name in names:
            source, _ = sources.get_or_create(kind=kind, name=name)
            source.failures = 0
            source.state = Source.State.SYNCING if can_poll else Source.State.NO_TOKEN
            source.due_at = now if can_poll else None
            if not is_git:
                poll_at_once(source, with_reconcile=with_reconcile)
            source.save()
