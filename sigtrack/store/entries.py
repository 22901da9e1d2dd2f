"""What people added, to and from its rows."""

from collections.abc import Collection, Iterator
from datetime import datetime
from typing import Any

from django.db.models import Q
from pydantic import TypeAdapter

from sigtrack.domain.entries import AboutKep, AnyContent, C, Content, Entry
from sigtrack.store import models, version

_CONTENT: TypeAdapter[Any] = TypeAdapter(AnyContent)


def save_entry(entry: Entry[Content]) -> None:
    """An entry never changes, except that it can be retracted once."""
    content = entry.content.model_dump(mode="json")
    copied = {name: content.get(name) for name in ("kind", "sig", "release", "kep")}
    models.Entry.objects.get_or_create(
        uid=entry.id,
        defaults={"at": entry.at, "author": entry.author, "content": content, **copied},
    )
    if entry.retracted_at:
        standing = models.Entry.objects.filter(uid=entry.id, retracted_at=None)
        standing.update(retracted_at=entry.retracted_at, retracted_by=entry.retracted_by)
    version.advance()


def find_entry(uid: str) -> Entry[Content] | None:
    row = models.Entry.objects.filter(uid=uid).first()
    return _decode(row) if row else None


def in_force(as_of: datetime, *kinds: type[C], **columns: object) -> list[Entry[C]]:
    """Oldest first. With no kinds, of every kind."""
    rows = models.Entry.objects.filter(
        Q(retracted_at=None) | Q(retracted_at__gt=as_of), at__lte=as_of, **columns
    )
    if kinds:
        rows = rows.filter(kind__in=[kind.model_fields["kind"].default for kind in kinds])
    return [_decode(row) for row in rows.order_by("at", "pk")]


def about_keps(numbers: Collection[int], as_of: datetime) -> list[Entry[AboutKep]]:
    return in_force(as_of, kep__in=numbers)


def every_entry() -> Iterator[Entry[Content]]:
    return map(_decode, models.Entry.objects.order_by("at", "pk").iterator())


def _decode(row: models.Entry) -> Entry[Any]:
    content = _CONTENT.validate_python(row.content)
    return Entry(row.uid, row.at, row.author, content, row.retracted_at, row.retracted_by)
