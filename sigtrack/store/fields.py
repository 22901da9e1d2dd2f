"""Define column types, and lookups for long lists."""

from bisect import bisect_right
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, Generic, TypeVar

from django.db import models
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models.fields.related_lookups import RelatedIn
from django.db.models.sql.compiler import SQLCompiler

from sigtrack.domain.mentions import Ask, Asking

# django-stubs allows null=True only on a generic field.
_Set = TypeVar("_Set", contravariant=True)
_Get = TypeVar("_Get", covariant=True)

_SEPARATOR = "\n"  # no label or login holds one


class InstantField(models.DateTimeField, Generic[_Set, _Get]):
    """SQLite holds this as ISO text in UTC. Django's conversion took a tenth of a page's time."""

    def get_internal_type(self) -> str:
        return "InstantField"

    def db_type(self, connection: BaseDatabaseWrapper) -> str:
        return "text" if connection.vendor == "sqlite" else "timestamp with time zone"

    def get_db_prep_value(
        self, value: datetime | None, connection: BaseDatabaseWrapper, prepared: bool = False
    ) -> datetime | str | None:
        is_text = connection.vendor == "sqlite"
        return value.astimezone(UTC).isoformat() if value and is_text else value

    def from_db_value(self, value: datetime | str | None, *_: Any) -> datetime | None:
        return instant(value) if value else None


def instant(stored: datetime | str) -> datetime:
    return datetime.fromisoformat(stored) if isinstance(stored, str) else stored


class NamesField(models.TextField):
    """This holds a set of labels or logins. Pages read thousands, and JSON was their main cost."""

    def from_db_value(self, value: str, *_: Any) -> frozenset[str]:
        return names(value)

    def get_prep_value(self, value: Any) -> str:
        if isinstance(value, str):  # part of a lookup
            return value
        return "".join(member(name) for name in sorted(value))


class AsksField(models.TextField):
    """This holds who has been asked by name, one to a line."""

    def from_db_value(self, value: str, *_: Any) -> tuple[Ask, ...]:
        return _asks(value) if value else ()

    def get_prep_value(self, value: Iterable[Ask]) -> str:
        return _SEPARATOR.join(f"{x.login} {x.by} {stamp(x.at)} {x.how}" for x in value)


@lru_cache(maxsize=8192)
def _asks(column: str) -> tuple[Ask, ...]:
    lines = map(str.split, column.split(_SEPARATOR))
    return tuple(Ask(login, by, instant(at), Asking(how)) for login, by, at, how in lines)


class MomentsField(models.TextField):
    """This holds instants, oldest first, as text, so that `latest` need parse only one."""

    def get_prep_value(self, value: Iterable[datetime]) -> str:
        return " ".join(map(stamp, value))


def stamp(moment: datetime) -> str:
    """Return the shortest ISO 8601 form of a moment, which sorts as time does."""
    return moment.astimezone(UTC).strftime("%Y%m%dT%H%M%SZ")


def latest(column: str, up_to: str) -> datetime | None:
    """Return the last of the stored moments that is not after the stamp `up_to`."""
    if not column:
        return None
    stamps = column.split()
    return datetime.fromisoformat(stamps[n - 1]) if (n := bisect_right(stamps, up_to)) else None


def member(name: str) -> str:
    """Return the text that finds a name in a `NamesField` with `__contains`."""
    return f"{_SEPARATOR}{name.replace(_SEPARATOR, ' ')}{_SEPARATOR}"


@lru_cache(maxsize=8192)
def names(column: str) -> frozenset[str]:
    return frozenset(filter(None, column.split(_SEPARATOR)))


def tag(word: object) -> str:
    """Return the text that finds a tag in joined tags with `__contains`."""
    return f",{word},"


def join_tags(words: Iterable[object]) -> str:
    return tag(",".join(sorted({str(word) for word in words})))


def split_tags(column: str) -> list[str]:
    return [word for word in column.split(",") if word]


@models.IntegerField.register_lookup
class Among(models.Lookup):
    """This lookup sends numbers as one parameter, since Django is slow over a thousand."""

    lookup_name = "among"
    prepare_rhs = False

    def get_db_prep_lookup(self, value: Any, connection: BaseDatabaseWrapper) -> Any:
        listed = ",".join(map(str, value))
        return "%s", [f"[{listed}]" if connection.vendor == "sqlite" else f"{{{listed}}}"]

    def as_sql(self, compiler: SQLCompiler, connection: BaseDatabaseWrapper) -> Any:
        column, parameters = self.process_lhs(compiler, connection)
        _, more = self.process_rhs(compiler, connection)
        is_sqlite = connection.vendor == "sqlite"
        test = "IN (SELECT value FROM json_each(%s))" if is_sqlite else "= ANY(%s::bigint[])"
        return f"{column} {test}", (*parameters, *more)


@models.ForeignKey.register_lookup
class EachOf(RelatedIn):
    """This lookup follows a subquery by index, where PostgreSQL would read every span."""

    lookup_name = "each_of"

    def as_postgresql(self, compiler: SQLCompiler, connection: BaseDatabaseWrapper) -> Any:
        column, parameters = self.process_lhs(compiler, connection)
        subquery, more = self.process_rhs(compiler, connection)
        return f"{column} = ANY(ARRAY{subquery})", (*parameters, *more)
