"""Holds the items and files, and lists the items as they stood at a given moment."""

import json
import math
from array import array
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from tests.fakehub.archive import Record
from tests.fakehub.history import History


@dataclass(frozen=True, slots=True)
class Item:
    """This holds what listing needs. The rest stays as JSON, which is far smaller than objects."""

    repo: str
    number: int
    type: str
    updated_at: int
    changes: Sequence[int]
    final_state: str
    final_labels: tuple[str, ...]
    encoded: str

    @classmethod
    def from_record(cls, record: Record) -> Self:
        """Raise ValueError unless the record is a well-formed item."""
        try:
            history = History.from_record(record)
            item = cls(
                repo=record["repo"],
                number=record["number"],
                type=record["type"],
                updated_at=history.updated_at,
                changes=array("q", history.changes()),
                final_state=history.final.state,
                final_labels=_folded(history.final.labels),
                encoded=json.dumps(record),
            )
        except (AttributeError, KeyError, TypeError) as error:
            raise ValueError(f"malformed item: {error!r}") from error
        if not isinstance(item.repo, str) or type(item.number) is not int:
            raise ValueError("malformed item: it needs a repository and a number")
        if item.final_state not in ("open", "closed", "merged"):
            raise ValueError(f"malformed item: unknown state {item.final_state!r}")
        return item

    @property
    def created_at(self) -> int:
        return self.changes[0]

    def last_change(self, now: int) -> int:
        return self.changes[bisect_right(self.changes, now) - 1]

    def decode(self) -> Record:
        return json.loads(self.encoded)

    def state_and_labels(self, now: int) -> tuple[str, tuple[str, ...]]:
        if now >= self.updated_at:
            return self.final_state, self.final_labels
        snapshot = History.from_record(self.decode()).at(now)
        return snapshot.state, _folded(snapshot.labels)


class Search(NamedTuple):
    """A search picks items. None applies no filter, and an empty one matches nothing."""

    type: str
    by_update: bool
    states: tuple[str, ...] | None
    labels: tuple[str, ...] | None


class Repository:
    def __init__(self, name: str) -> None:
        self.name = name
        self.items: dict[int, Item] = {}
        self.files: dict[str, str] = {}  # the same at every moment
        self.milestones: list[Record] = []  # every version
        self._listings: dict[Search, list[tuple[int, int]]] = {}
        # No item changes within this period, so the listings outlast the ticks of a real clock.
        self._valid_from: float = math.inf
        self._valid_until: float = -math.inf

    def put(self, item: Item) -> None:
        self.items[item.number] = item
        self._valid_from = math.inf

    def remove(self, number: int) -> None:
        del self.items[number]
        self._valid_from = math.inf

    def find(self, number: int, now: int) -> Item | None:
        item = self.items.get(number)
        return item if item and item.created_at <= now else None

    def listing(self, search: Search, now: int) -> list[tuple[int, int]]:
        """Return the sort value and number of each matching item, ascending."""
        if not self._valid_from <= now < self._valid_until:
            self._start_period(now)
        if search not in self._listings:
            self._listings[search] = sorted(
                (item.last_change(now) if search.by_update else item.created_at, item.number)
                for item in self._matching(search, now)
            )
        return self._listings[search]

    def _start_period(self, now: int) -> None:
        self._listings.clear()
        self._valid_from = now
        self._valid_until = min(
            (
                item.changes[bisect_right(item.changes, now)]
                for item in self.items.values()
                if item.changes[-1] > now
            ),
            default=math.inf,
        )

    def _matching(self, search: Search, now: int) -> Iterable[Item]:
        wanted_labels = None if search.labels is None else set(_folded(search.labels))
        for item in self.items.values():
            if item.type != search.type or item.created_at > now:
                continue
            if search.states is not None or wanted_labels is not None:
                state, labels = item.state_and_labels(now)
                if search.states is not None and state not in search.states:
                    continue
                if wanted_labels is not None and wanted_labels.isdisjoint(labels):
                    continue
            yield item


class Store:
    def __init__(self, records: Iterable[Record]) -> None:
        """Keep the newest copy of each item; skip what is malformed or of another kind."""
        self._repositories: dict[str, Repository] = {}
        self.cards: list[Record] = []
        for record in records:
            match record:
                case {"record": "card", "board": str(), "id": str(), "seen_at": str()}:
                    self.cards.append(record)
                case {"record": "milestone", "repo": str(), "number": int(), "seen_at": str()}:
                    self.put_milestone(record)
                case {"record": "file", "repo": str(repo), "path": str(path), "text": str(text)}:
                    self._kept(repo).files[path] = text
            if record.get("record", "item") != "item":
                continue
            try:
                item = Item.from_record(record)
            except ValueError:
                continue
            held = self.repository(item.repo).items.get(item.number)
            if held is None or held.updated_at <= item.updated_at:
                self.put(item)

    def put(self, item: Item) -> None:
        self._kept(item.repo).put(item)

    def put_milestone(self, version: Record) -> None:
        self._kept(version["repo"]).milestones.append(version)

    def _kept(self, name: str) -> Repository:
        return self._repositories.setdefault(name.lower(), self.repository(name))

    def repository(self, name: str) -> Repository:
        """A repository that no record names is empty."""
        return self._repositories.get(name.lower()) or Repository(name)


def _folded(labels: Iterable[str | None]) -> tuple[str, ...]:
    return tuple(label.lower() for label in labels if label)
