"""What people added. Entries are few and every page asks for some, so all are cached."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import Q
from pydantic import TypeAdapter, ValidationError

from sigtrack.domain.entries import AboutItem, AboutKep, AnyContent, C, Content, Entry
from sigtrack.store import models, site
from sigtrack.store.cache import cached
from sigtrack.store.items import visibility

BATCH_MARK = "__"
_CONTENT: TypeAdapter[Any] = TypeAdapter(AnyContent)

logger = logging.getLogger(__name__)


@transaction.atomic
def save_entry(entry: Entry[Content]) -> None:
    """An entry never changes, except that it can be retracted once."""
    content = entry.content.model_dump(mode="json")
    models.Entry.objects.get_or_create(
        uid=entry.id, defaults={"at": entry.at, "author": entry.author, "content": content}
    )
    if entry.retracted_at:
        standing = models.Entry.objects.filter(uid=entry.id, retracted_at=None)
        standing.update(retracted_at=entry.retracted_at, retracted_by=entry.retracted_by)


def lacks(entry: Entry[Content]) -> bool:
    """Return whether a backup's copy of an entry holds something that the database does not."""
    return not models.Entry.objects.filter(uid=entry.id).exists()


@contextmanager
def one_editor_at_a_time() -> Iterator[None]:
    """So that two requests cannot both find that an entry is new."""
    with transaction.atomic():
        site.lock("editing")
        yield


def delete_entries(id_prefix: str = "") -> None:
    models.Entry.objects.filter(uid__startswith=id_prefix).delete()


def find_entries(uid: str) -> list[Entry[Content]]:
    """The one with that id, or all that were saved together under it."""
    rows = models.Entry.objects.filter(Q(uid=uid) | Q(uid__startswith=uid + BATCH_MARK))
    return list(map(_decode, rows.order_by("pk")))


def in_force(as_of: datetime, *kinds: type[C], **values: object) -> list[Entry[C]]:
    """Oldest first, of those whose content has these `values`. With no kinds, of every kind."""
    found = (
        (place, entry)
        for kind, entered in _by_kind().items()
        if issubclass(kind, kinds or Content)
        for place, entry in entered
        if entry.at <= as_of and (entry.retracted_at is None or as_of < entry.retracted_at)
        if all(getattr(entry.content, name) == wanted for name, wanted in values.items())
    )
    return [entry for _, entry in sorted(found)]


def answering(content: Content, as_of: datetime) -> list[Entry[Content]]:
    """Those in force on the same question, oldest first."""
    return [x for x in in_force(as_of, type(content)) if x.content.question == content.question]


def about_keps(numbers: Collection[int], as_of: datetime) -> list[Entry[AboutKep]]:
    return [entry for entry in in_force(as_of, AboutKep) if entry.content.kep in numbers]


def every_entry() -> Iterator[Entry[Content]]:
    return map(_decode, _in_order())


def _in_order() -> Iterator[models.Entry]:
    return models.Entry.objects.order_by("at", "pk").iterator()


@cached(models.Entry, models.RepoStatus)
def _by_kind() -> dict[type[Content], list[tuple[int, Entry[Any]]]]:
    """Each with its place among them all. Those on a hidden repository are left out."""
    by_kind, hidden = defaultdict(list), visibility.hidden()
    for place, row in enumerate(_in_order()):
        try:
            entry = _decode(row)
        except ValidationError:  # a newer release may have written it; it costs only itself
            logger.warning("The entry %s cannot be read, and is left out", row.uid)
            continue
        if not (isinstance(entry.content, AboutItem) and entry.content.repo in hidden):
            by_kind[type(entry.content)].append((place, entry))
    return by_kind


def _decode(row: models.Entry) -> Entry[Any]:
    content = _CONTENT.validate_python(row.content)
    return Entry(row.uid, row.at, row.author, content, row.retracted_at, row.retracted_by)
