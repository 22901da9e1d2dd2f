"""Deriving items' rows again: when asked, when the rules change, and to hide or show them."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import transaction

from sigtrack.store import models, outbox, rules, version, visibility
from sigtrack.store.derived import TABLES, derive
from sigtrack.store.items import batched, read_with_keys


def rebuild_derived() -> int:
    """Returns how many items there are. If it is cut short, the next start does it again."""
    rules.mark(is_finished=False)
    ids = list(models.Item.objects.values_list("pk", flat=True))
    for batch in batched(ids):
        if rules.are_ours():  # else a process with other settings has taken over
            _derive(batch)
    if rules.are_ours():
        rules.mark(is_finished=True)
    version.advance_now(version.DERIVED)
    version.advance()
    return len(ids)


def ensure_derived() -> None:
    if not rules.are_current():
        rebuild_derived()


def apply_privacy() -> None:
    """Hide or show each private repository, as these settings have it."""
    for repo in visibility.misplaced():
        set_private(repo, is_private=True)


@transaction.atomic
def set_private(repo: str, *, is_private: bool) -> None:
    is_hidden = is_private and not settings.SIGTRACK.private
    if not is_private and not models.RepoStatus.objects.filter(repo=repo, private=True).exists():
        return
    row, _ = models.RepoStatus.objects.select_for_update().get_or_create(repo=repo)
    was_hidden, row.private, row.hidden = row.hidden, is_private, is_hidden
    row.save()
    if is_hidden == was_hidden:
        return
    items = models.Item.objects.filter(repo=repo)
    if is_hidden:
        for table in TABLES:
            table.objects.filter(item__in=items).delete()
        outbox.withdraw_naming(repo)
    else:
        for batch in batched(list(items.values_list("pk", flat=True))):
            _derive(batch)
    version.advance_all()


@contextmanager
def as_configured() -> Iterator[None]:
    """For reading by this process's settings, without changing what others read."""
    if is_as_configured():
        yield
        return
    with transaction.atomic():
        apply_privacy()
        ensure_derived()
        yield
        transaction.set_rollback(True)


def is_as_configured() -> bool:
    return rules.are_current() and not visibility.misplaced()


@transaction.atomic
def _derive(ids: list[int]) -> None:
    derive(dict(read_with_keys(models.Item.objects.select_for_update().filter(pk__in=ids))))
