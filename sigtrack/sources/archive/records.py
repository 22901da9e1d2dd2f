"""Convert between the lines of an archive and the domain's objects."""

from base64 import b64encode
from dataclasses import fields, is_dataclass
from datetime import datetime
from functools import cache
from operator import attrgetter
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    Base64Bytes,
    BeforeValidator,
    FailFast,
    Field,
    TypeAdapter,
)

from sigtrack.domain.ci.jobs import FailingRow, Health, JobState, Reading, Result, Run
from sigtrack.domain.entries import AnyContent, Content, Entry
from sigtrack.domain.entry_history import Action, Change, EntryHistory
from sigtrack.domain.errors import InputError
from sigtrack.domain.fields import Number, Repo, SigName
from sigtrack.domain.history.replay import check_size
from sigtrack.domain.items import (
    EarlierBody,
    Event,
    EventType,
    Item,
    RepoFile,
    ReviewState,
)
from sigtrack.domain.keps.projects import Card, parse_board
from sigtrack.domain.stored import (
    Forgotten,
    PostedNotice,
    ProposedFile,
    RepoStatus,
    SentMessage,
    StoredReport,
)
from sigtrack.domain.subprojects.milestones import Milestone
from sigtrack.domain.times import format_instant
from sigtrack.sources.archive.checking import (
    MAX_NAME_LENGTH,
    Instant,
    Line,
    Name,
    checked,
    instant,
    keyword,
    list_of,
    matching,
)
from sigtrack.sources.archive.limits import MAX_EVENTS

Record = (
    Item
    | RepoFile
    | Card
    | Milestone
    | JobState
    | Reading
    | EntryHistory[Content]
    | StoredReport
    | ProposedFile
    | SentMessage
    | PostedNotice
    | RepoStatus
    | Forgotten
)

# The keys that hold an event's `subject` and `text`.
_SUBJECT_KEYS = {
    EventType.LABELED: "label",
    EventType.UNLABELED: "label",
    EventType.MILESTONED: "milestone",
    EventType.DEMILESTONED: "milestone",
    EventType.ASSIGNED: "user",
    EventType.UNASSIGNED: "user",
    EventType.REVIEW_REQUESTED: "user",
    EventType.REVIEW_REQUEST_REMOVED: "user",
    EventType.REVIEWED: "state",
    EventType.RENAMED: "to",
    EventType.CROSS_REFERENCED: "source",
}
_TEXT_KEYS = {EventType.REVIEWED: "body", EventType.COMMENTED: "body", EventType.RENAMED: "from"}
# Paths are indexed, and PostgreSQL's index entries end at 2,704 bytes.
_MAX_PATH_BYTES = 2000
_EVENT_TYPES = {event_type.value: event_type for event_type in EventType}


def _text(record: dict[str, Any], key: str | None) -> str:
    value = record.get(key) if key else None
    if not isinstance(value, str | None):
        raise InputError(f"{key} must be text")
    return value or ""


def _name(record: dict[str, Any], key: str) -> str:
    name = _text(record, key).strip()
    if len(name) > MAX_NAME_LENGTH:
        raise InputError(f"{key} is longer than {MAX_NAME_LENGTH} characters")
    return name


def _path(path: str) -> str:
    if len(path.encode()) > _MAX_PATH_BYTES:
        raise InputError(f"is longer than {_MAX_PATH_BYTES:,} bytes")
    return path


def _event(record: Any) -> Event | None:
    """Return the event, or None for a type that a later version added."""
    if not isinstance(record, dict):
        raise InputError("must be an object")
    event_type = _EVENT_TYPES.get(keyword(_text(record, "type")))
    if event_type is None:
        return None
    key = _SUBJECT_KEYS.get(event_type)
    subject = _name(record, key) if key in ("label", "milestone") else _text(record, key).strip()
    if event_type is EventType.REVIEWED:
        subject = ReviewState(keyword(subject) or ReviewState.COMMENTED).value
    return Event(
        at=instant(record.get("at")),
        type=event_type,
        actor=_name(record, "actor") or None,
        subject=subject,
        text=_text(record, _TEXT_KEYS.get(event_type)),
    )


def _not_too_many(events: Any) -> Any:
    if isinstance(events, list) and len(events) > MAX_EVENTS:
        raise InputError(f"there are more than {MAX_EVENTS:,}")
    return events


def _newest_first(runs: tuple[Run, ...]) -> tuple[Run, ...]:
    return tuple(sorted(runs, key=attrgetter("at"), reverse=True))


def _worst_first(rows: tuple[FailingRow, ...]) -> tuple[FailingRow, ...]:
    return tuple(sorted(rows, key=lambda row: -(row.failures or 0)))


def _oldest_first(bodies: tuple[EarlierBody, ...]) -> tuple[EarlierBody, ...]:
    return tuple(sorted(bodies, key=attrgetter("until")))


def _overruling(verdict: Health) -> Health | None:
    return verdict if verdict in (Health.FAILING, Health.FLAKY) else None


_NAMES = list_of(Name)
_ROWS = list_of(checked(FailingRow))
_EVENTS = list_of(
    Annotated[Any, AfterValidator(_event)],
    BeforeValidator(_not_too_many),
    AfterValidator(lambda events: tuple(filter(None, events))),
)
# Each kind of record has the fields of its class. A field is named here only to narrow its type.
_KINDS: dict[str, tuple[type[Record], dict[str, Any]]] = {
    "item": (
        Item,
        {
            "repo": Repo,
            "number": Annotated[Number, Field(ge=1)],
            **dict.fromkeys(("author", "milestone", "tide"), Name),
            **dict.fromkeys(("labels", "assignees", "failing_jobs"), _NAMES),
            "earlier_bodies": list_of(
                checked(EarlierBody), Field(max_length=1000), AfterValidator(_oldest_first)
            ),
            "events": _EVENTS,
        },
    ),
    "file": (
        RepoFile,
        {"repo": Repo, "path": Annotated[str, Field(min_length=1), AfterValidator(_path)]},
    ),
    "report": (
        StoredReport,
        {"sig": SigName, "meeting": Name, "files": dict[matching("^[a-z]{1,10}$"), Base64Bytes]},  # type: ignore[misc]
    ),
    "proposal": (
        ProposedFile,
        {
            "commit": matching("^[0-9a-f]{40,64}$"),  # it goes to git
            "path": Annotated[matching("^(?i:keps)/"), AfterValidator(_path)],
            "kind": Literal["kep", "prr", "readme"],
            "releases": list_of(matching(r"^\d+\.\d+$")),
        },
    ),
    "message": (SentMessage, {"key": Name, "sig": SigName, "kind": Name}),
    "notice": (PostedNotice, {"key": Name, "sig": SigName}),
    "card": (
        Card,
        {
            "board": Annotated[str, AfterValidator(parse_board)],
            "id": Annotated[Name, Field(min_length=1)],
            "title": Annotated[str, Field(default="")],
            "fields": Annotated[dict[Name, str], Field(max_length=100)],
        },
    ),
    "milestone": (
        Milestone,
        {"repo": Repo, "number": Annotated[Number, Field(ge=1)], "title": Name},
    ),
    "job": (
        JobState,
        {
            "dashboard": Name,
            "tab": Annotated[str, Field(max_length=500)],
            "status": Annotated[Name, BeforeValidator(keyword)],
            "failing": _ROWS,
            "runs": list_of(checked(Run, result=Result), AfterValidator(_newest_first)),
            "flaky": Annotated[_ROWS, AfterValidator(_worst_first)],
            "verdict": Annotated[Health, AfterValidator(_overruling)],
        },
    ),
    "reading": (Reading, {"dashboard": Name, "group": Name}),
    "repo": (RepoStatus, {"repo": Repo}),
    "forgotten": (Forgotten, {"repo": Repo}),
}
_NAME_OF = {kind: name for name, (kind, _) in _KINDS.items()}
_REQUIRED = {
    "item": {"repo", "number", "type", "title", "created_at", "updated_at", "state"},
    "file": {"repo", "path", "text"},
    "entry": {"id", "at", "author", "content"},
}

if TYPE_CHECKING:
    _Change = Change[Content]
else:
    _Change = checked(Change, author=Annotated[Name, Field(default="")], content=AnyContent)


class _EntryLine(Line):
    """An entry's line sums up its history, which it may leave out."""

    id: Annotated[str, Field(pattern=r"^[0-9A-Za-z_-]{1,64}$")]  # it goes into a URL
    at: Instant
    author: Annotated[Name, Field(min_length=1)]
    content: AnyContent
    retracted_at: Instant | None = None
    retracted_by: Name | None = None
    changes: Annotated[tuple[_Change, ...], FailFast()] = ()

    def history(self) -> EntryHistory[Content]:
        if not self.changes:
            return EntryHistory.of(Entry(**{k: v for k, v in self if k != "changes"}))
        for place, change in enumerate(self.changes):
            if (change.action is Action.ADDED) != (place == 0):
                raise InputError('changes: the first, and no other, must be "added"')
            if change.action.has_content != (type(change.content) is type(self.content)):
                raise InputError(f"changes: the content of number {place + 1} does not suit it")
        first, *later = self.changes
        return EntryHistory(self.id, (first,)).merged(EntryHistory(self.id, (first, *later)))


@cache
def _adapter(name: str) -> TypeAdapter[Record]:
    kind, narrowed = _KINDS[name]
    return TypeAdapter(checked(kind, **narrowed))


def from_json(record: dict[str, Any]) -> Record | None:
    """Return the record's object, or None for a kind that a later version added."""
    name = keyword(record.get("record"))
    if not isinstance(name, str):
        raise InputError('it has no "record" key to say what it is')
    if name == "entry":
        return _EntryLine.model_validate(record).history()
    if name in _KINDS:
        read = _adapter(name).validate_python(record)
        if isinstance(read, Item):
            check_size(read)
        return read
    # A known record under another name would be dropped without a word, as a later kind is.
    for known, keys in _REQUIRED.items():
        if keys <= record.keys():
            raise InputError(f'record: {name[:40]!r} is unknown. Did you mean "{known}"?')
    return None


def to_json(record: Record) -> dict[str, Any]:
    if isinstance(record, EntryHistory):
        return _entry_to_json(record)
    line: dict[str, Any] = {"record": _NAME_OF[type(record)], **_written(record)}
    if isinstance(record, Item):
        unknown = [k for k, x in line.items() if x is None and k not in ("author", "milestone")]
        optional = [*unknown, "files", "failing_jobs", "earlier_bodies"]
    else:
        optional = ["seen_at", "meeting"]
    line = {key: value for key, value in line.items() if value or key not in optional}
    if isinstance(record, StoredReport):
        line["files"] = {name: b64encode(data).decode() for name, data in record.files.items()}
    return line


def _written(value: Any) -> Any:
    if isinstance(value, Event):
        return _event_to_json(value)
    if isinstance(value, datetime):
        return format_instant(value)
    if isinstance(value, tuple):
        return [_written(each) for each in value]
    if is_dataclass(value):
        return {field.name: _written(getattr(value, field.name)) for field in fields(value)}
    return value


def _entry_to_json(history: EntryHistory[Content]) -> dict[str, Any]:
    entry = history.latest
    line: dict[str, Any] = {
        "record": "entry",
        "id": entry.id,
        "at": format_instant(history.added.at),
        "author": history.added.author,
        "content": entry.content.model_dump(mode="json"),
    }
    if entry.retracted_at:
        line["retracted_at"] = format_instant(entry.retracted_at)
        line["retracted_by"] = entry.retracted_by
    if [change.action for change in history.changes[1:]] not in ([], [Action.RETRACTED]):
        line["changes"] = [change.to_json() for change in history.changes]
    return line


def _event_to_json(event: Event) -> dict[str, Any]:
    line = {"at": format_instant(event.at), "actor": event.actor, "type": event.type}
    if subject_key := _SUBJECT_KEYS.get(event.type):
        line[subject_key] = event.subject or None
    if event.text:
        line[_TEXT_KEYS[event.type]] = event.text
    return line
