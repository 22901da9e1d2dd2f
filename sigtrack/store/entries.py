"""Store and read what people added.

Entries are few and every page asks for some, so all are cached.
"""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from types import MappingProxyType
from typing import Annotated, Any

from django.db.models import Max
from pydantic import Field, TypeAdapter, ValidationError

from sigtrack.domain.entries import (
    AboutKep,
    AboutRepo,
    ActionItem,
    AnyContent,
    C,
    Content,
    Entry,
    RetroNote,
)
from sigtrack.domain.entry_history import Change, EntryHistory
from sigtrack.domain.erasure import Erasure
from sigtrack.store import models, site
from sigtrack.store.cache import Version, atomic, cached, writing
from sigtrack.store.items import visibility

_CHANGES: TypeAdapter[Any] = TypeAdapter(
    Annotated[tuple[Change[AnyContent], ...], Field(min_length=1)]
)

logger = logging.getLogger(__name__)


@contextmanager
def one_editor_at_a_time() -> Iterator[None]:
    """Run a transaction in which no other can change an entry."""
    with atomic():
        site.lock("editing")
        yield


@writing(Version.DATA)
def write(changed: Iterable[EntryHistory[Content]]) -> int:
    """Store the entries as one save, and return its serial. The caller must be the one editor."""
    serial: int = (models.Entry.objects.aggregate(last=Max("serial"))["last"] or 0) + 1
    rows = (
        models.Entry(
            uid=x.id, at=x.added.at, changes=[each.to_json() for each in x.changes], serial=serial
        )
        for x in changed
    )
    models.Entry.objects.bulk_create(
        rows,
        update_conflicts=True,
        unique_fields=["uid"],
        update_fields=["at", "changes", "serial"],
    )
    return serial


@one_editor_at_a_time()
def merge(copy: EntryHistory[Content]) -> Erasure | None:
    """Add what only this copy of an entry has, and return the text that either copy erased."""
    held = _stored(copy.id)
    merged = _merged(held, copy)
    if merged != held:
        write([merged])
    return Erasure.of([*copy.texts, *held.texts], [merged]) if held and merged.is_erased else None


def lacks(copy: EntryHistory[Content]) -> bool:
    """Tell whether a copy of an entry has a change that the database does not."""
    held = _stored(copy.id)
    return _merged(held, copy) != held


def _merged(
    held: EntryHistory[Content] | None, copy: EntryHistory[Content]
) -> EntryHistory[Content]:
    is_same = held and type(held.latest.content) is type(copy.latest.content)
    return held.merged(copy) if held and is_same else held or copy


@writing(Version.DATA)
def delete_entries(id_prefix: str = "") -> None:
    models.Entry.objects.filter(uid__startswith=id_prefix).delete()


def find(uid: str) -> EntryHistory[Content] | None:
    return _index().by_id.get(uid)


def last_serial() -> int:
    """Return the newest save that this request's entries include."""
    return _index().last_serial


def changed_by(serial: int) -> list[EntryHistory[Content]]:
    """Return the entries that one save changed, and that no later one has."""
    return [history for history in _index().by_id.values() if history.serial == serial]


def erased_since(serial: int) -> bool:
    """Tell whether a later save may have erased any text."""
    return any(x.is_erased and x.serial > serial for x in _index().by_id.values())


def histories(*kinds: type[C], **values: object) -> list[EntryHistory[C]]:
    """Return, oldest first, those that now have these `values`. No kinds means every kind."""
    found = (
        (place, history)
        for kind, entered in _index().by_kind.items()
        if issubclass(kind, kinds or Content)
        for place, history in entered
        if all(getattr(history.latest.content, name) == x for name, x in values.items())
    )
    return [history for _, history in sorted(found)]


def in_force(as_of: datetime, *kinds: type[C], **values: object) -> list[Entry[C]]:
    """Return the `histories` that stood at a moment, as they stood then."""
    entries = (history.as_of(as_of) for history in histories(*kinds, **values))
    return [entry for entry in entries if entry and not entry.retracted_at]


def holding(as_of: datetime, *kinds: type[C], **values: object) -> list[Entry[C]]:
    """Return those `in_force` that no later entry on the same question has replaced."""
    return list({x.content.question: x for x in in_force(as_of, *kinds, **values)}.values())


def answering(content: Content, as_of: datetime) -> list[Entry[Content]]:
    """Return those in force on the same question, oldest first."""
    question = content.question
    return [x for x in in_force(as_of, type(content)) if x.content.question == question]


def about_keps(numbers: Collection[int], as_of: datetime) -> list[Entry[AboutKep]]:
    return [entry for entry in in_force(as_of, AboutKep) if entry.content.kep in numbers]


def every_entry() -> Iterator[EntryHistory[Content]]:
    return map(_decode, _in_order())


def _stored(uid: str) -> EntryHistory[Content] | None:
    row = models.Entry.objects.filter(uid=uid).first()
    return _decode(row) if row else None


def _in_order() -> Iterator[models.Entry]:
    return models.Entry.objects.order_by("at", "pk").iterator()


@dataclass(frozen=True)
class _Index:
    by_id: Mapping[str, EntryHistory[Any]]
    by_kind: Mapping[type[Content], tuple[tuple[int, EntryHistory[Any]], ...]]  # with its place
    last_serial: int


@cached(Version.DATA)
def _index() -> _Index:
    """Read every entry but those on a hidden repository."""
    by_id, by_kind, hidden = {}, defaultdict(list), visibility.hidden()
    for place, row in enumerate(_in_order()):
        try:
            history = _decode(row)
        except ValidationError:  # a newer release may have written it; it costs only itself
            logger.warning("The entry %s cannot be read, and is left out", row.uid)
            continue
        if not any(
            isinstance(x, AboutRepo | RetroNote | ActionItem) and x.repo in hidden
            for x in history.contents
        ):
            by_id[history.id] = history
            by_kind[type(history.latest.content)].append((place, history))
    return _Index(
        MappingProxyType(by_id),
        MappingProxyType({kind: tuple(entered) for kind, entered in by_kind.items()}),
        max((x.serial for x in by_id.values()), default=0),
    )


def _decode(row: models.Entry) -> EntryHistory[Any]:
    return EntryHistory(row.uid, _CHANGES.validate_python(row.changes), row.serial)
