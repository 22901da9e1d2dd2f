"""Long lists of pull requests and issues, of which a page shows only the first few."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, overload

from django.utils.functional import cached_property
from pydantic import GetCoreSchemaHandler
from pydantic_core import CoreSchema, core_schema

from sigtrack.domain.history import ItemAsOf
from sigtrack.reports.scope import Scope
from sigtrack.reports.triage.rows import ItemRow, rows_of
from sigtrack.reports.triage.urgency import by_urgency, is_snoozed, lane_now

SNOOZED = "snoozed"


class Listing(Sequence[ItemRow]):
    """Items as rows, most urgent first, made only as far as they are read."""

    def __init__(self, items: Iterable[ItemAsOf], scope: Scope) -> None:
        self._items, self._scope = list(items), scope

    def __len__(self) -> int:
        return len(self._items)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Listing) and self._rows == other._rows

    def __hash__(self) -> int:
        return hash(self._rows)

    def __iter__(self) -> Iterator[ItemRow]:
        return iter(self._rows)

    @overload
    def __getitem__(self, index: int) -> ItemRow: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[ItemRow]: ...
    def __getitem__(self, index: int | slice) -> ItemRow | Sequence[ItemRow]:
        if not isinstance(index, slice):
            return self._rows[index]
        wanted = range(len(self))[index]
        rows = self._first(max(wanted) + 1) if wanted else ()
        return tuple(rows[place] for place in wanted)

    def by_lane(self) -> dict[str, "Listing"]:
        """By the lane's name, or SNOOZED. Any other key gives an empty listing."""
        scope, lanes = self._scope, defaultdict(list)
        for item in self._items:
            lanes[SNOOZED if is_snoozed(item, scope) else lane_now(item, scope) or ""].append(item)
        listings = {lane: Listing(items, scope) for lane, items in lanes.items()}
        return defaultdict(lambda: Listing((), scope), listings)

    @cached_property
    def _rows(self) -> tuple[ItemRow, ...]:
        return self._first(len(self))

    def _first(self, count: int) -> tuple[ItemRow, ...]:
        return rows_of(by_urgency(self._items, self._scope, count), self._scope)

    @classmethod
    def __get_pydantic_core_schema__(cls, _: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        """Be a list in JSON."""
        rows = handler.generate_schema(tuple[ItemRow, ...])
        as_rows = core_schema.plain_serializer_function_ser_schema(tuple, return_schema=rows)
        return core_schema.is_instance_schema(cls, serialization=as_rows)
