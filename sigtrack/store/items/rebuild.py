"""Derive items' rows again when asked, when the rules change, and to hide or show them."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet

from sigtrack.store import models, outbox
from sigtrack.store.cache import Version, atomic, writing
from sigtrack.store.items import visibility
from sigtrack.store.items.derive import TABLES, derive, rules_digest
from sigtrack.store.items.save import BATCH_SIZE, batched, read_with_keys

DERIVING = Event()  # set while this server, as it starts, finds rows derived by other rules


def is_pending() -> bool:
    return _outdated().exists()


def rebuild_derived() -> int:
    """Derive every item, and return their count. If cut short, the next start does the rest."""
    with writing(Version.DATA):
        count = models.Item.objects.update(derived_with="")
    ensure_derived()
    return count


def ensure_derived() -> None:
    """Derive every outdated item, passing over those that a worker has done meanwhile."""
    for batch in batched(list(_outdated().order_by("-pk").values_list("pk", flat=True))):
        _derive(_outdated().filter(pk__in=batch))


@atomic()
def derive_a_batch() -> bool:
    """Derive a batch that no other process is at work on. Return False if none is left."""
    free = _outdated().select_for_update(skip_locked=True)
    ids = list(free.values_list("pk", flat=True)[:BATCH_SIZE])
    _derive(models.Item.objects.filter(pk__in=ids))
    return bool(ids)


def apply_privacy() -> None:
    """Hide or show each private repository, as these settings have it."""
    for repo in visibility.misplaced():
        set_private(repo, is_private=True)


def set_private(repo: str, *, is_private: bool) -> None:
    """Record what GitHub says of a repository. Every poll does, and it is seldom news."""
    is_hidden = is_private and not settings.SIGTRACK.private
    if not models.RepoStatus.objects.filter(repo=repo, private=is_private, hidden=is_hidden):
        _change_privacy(repo, is_private=is_private, is_hidden=is_hidden)


@writing(Version.DATA)
def _change_privacy(repo: str, *, is_private: bool, is_hidden: bool) -> None:
    row, _ = models.RepoStatus.objects.select_for_update().get_or_create(repo=repo)
    was_hidden, row.private, row.hidden = row.hidden, is_private, is_hidden
    row.save()
    if is_hidden == was_hidden:
        return
    items = models.Item.objects.filter(repo=repo)
    if is_hidden:
        for table in TABLES:
            table.objects.filter(item__in=items).delete()
        outbox.clear_naming(repo)
    else:
        for batch in batched(list(items.values_list("pk", flat=True))):
            _derive(items.filter(pk__in=batch))


@contextmanager
def as_configured() -> Iterator[None]:
    """Let the block read by this process's settings, without changing what others read."""
    if is_as_configured():
        yield
        return
    with atomic():
        apply_privacy()
        ensure_derived()
        yield
        transaction.set_rollback(True)


def is_as_configured() -> bool:
    return not (is_pending() or visibility.misplaced())


def _outdated() -> QuerySet[models.Item]:
    digest = rules_digest()
    # Unlike "is not", these two can use the index.
    return models.Item.objects.filter(Q(derived_with__lt=digest) | Q(derived_with__gt=digest))


@atomic()
def _derive(items: QuerySet[models.Item]) -> None:
    if found := dict(read_with_keys(items.select_for_update().order_by("pk"))):
        derive(found)
