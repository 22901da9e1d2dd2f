"""Keep the source rows in line with the configuration."""

from datetime import datetime

from sigtrack.store import site
from sigtrack.store.cache import Version, writing
from sigtrack.store.items import visibility
from sigtrack.store.models import Source
from sigtrack.sync.github import unpolled
from sigtrack.sync.github.step import poll_at_once
from sigtrack.sync.kinds import SOURCE_KINDS


def register(
    kind: str, now: datetime, *, with_reconcile: bool = False, is_server: bool = False
) -> None:
    """Make every configured source due. A poller calls this once, as it starts.

    A restart is how a new token or URL arrives, so earlier failures and quota are forgotten.
    """
    names, can_poll = SOURCE_KINDS[kind].names(), SOURCE_KINDS[kind].can_poll()
    if kind == Source.Kind.GITHUB:
        unpolled.set_due(now)
    with writing(Version.STATUS):
        sources = Source.objects.select_for_update().filter(kind=kind)
        sources.update(quota_remaining=None, quota_limit=None, quota_resets_at=None)
        others = sources.exclude(name__in=names).exclude(state=Source.State.DROPPED)
        others.update(state=Source.State.RETIRED, due_at=None)
        # Where there is a server, a command's other settings say nothing of what is followed.
        if kind == Source.Kind.GITHUB and (is_server or not site.has_a_server()):
            for source in others.exclude(last_success_at=None):
                visibility.set_dropped(source.name, now)
            others.exclude(last_success_at=None).update(state=Source.State.DROPPED)
        for name in names:
            source, _ = sources.get_or_create(kind=kind, name=name)
            if source.state == Source.State.DROPPED:
                visibility.set_dropped(name, None)
            if can_poll:
                make_due(source, now, with_reconcile=with_reconcile)
            else:
                sources.filter(name=name).update(state=Source.State.NO_TOKEN, due_at=None)


def register_as_server(now: datetime) -> None:
    for kind in SOURCE_KINDS:
        register(kind, now, is_server=True)


def reclaim(kind: str, now: datetime) -> None:
    """Take up a subproject that sigs.yaml now names, and what a one-off `sigtrack sync` stopped."""
    polled = Source.objects.filter(kind=kind, due_at__isnull=False).values_list("name", flat=True)
    running = set(polled)
    for name in SOURCE_KINDS[kind].names():
        if name not in running and SOURCE_KINDS[kind].can_poll():
            with writing(Version.STATUS):
                make_due(Source.objects.get_or_create(kind=kind, name=name)[0], now)


@writing(Version.STATUS)
def make_due(source: Source, now: datetime, *, with_reconcile: bool = False) -> None:
    # Read it afresh and locked, so as not to put back a cursor that a step has since moved.
    source = Source.objects.select_for_update().get(pk=source.pk)
    source.state, source.due_at, source.failures = Source.State.SYNCING, now, 0
    source.progress = ""
    if source.kind == Source.Kind.GITHUB:
        visibility.set_dropped(source.name, None)
        poll_at_once(source, with_reconcile=with_reconcile)
    source.save()
