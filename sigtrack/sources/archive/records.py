"""One line of an archive, to and from the domain's objects."""

from base64 import b64encode
from dataclasses import asdict
from datetime import datetime
from operator import attrgetter
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    Base64Bytes,
    BaseModel,
    BeforeValidator,
    FailFast,
    Field,
    model_validator,
)

from sigtrack.domain.ci.jobs import FailingRow, Health, JobState, Reading, Result, Run
from sigtrack.domain.entries import AnyContent, Content, Entry
from sigtrack.domain.entry_history import Action, Change, EntryHistory
from sigtrack.domain.errors import InputError
from sigtrack.domain.fields import Repo, SigName
from sigtrack.domain.history.replay import check_size
from sigtrack.domain.items import (
    MAX_NUMBER,
    CheckState,
    EarlierBody,
    Event,
    EventType,
    Item,
    ItemType,
    RepoFile,
    ReviewState,
    State,
)
from sigtrack.domain.keps.projects import Card, parse_board
from sigtrack.domain.stored import Forgotten, ProposedFile, RepoStatus, SentMessage, StoredReport
from sigtrack.domain.times import format_instant, parse_instant
from sigtrack.sources.archive.limits import MAX_EVENTS

Record = (
    Item
    | RepoFile
    | Card
    | JobState
    | Reading
    | EntryHistory[Content]
    | StoredReport
    | ProposedFile
    | SentMessage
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
# Names and paths are indexed, and PostgreSQL's index entries end at 2,704 bytes.
_MAX_NAME_LENGTH = 255
_MAX_PATH_BYTES = 2000
_EVENT_TYPES = {event_type.value: event_type for event_type in EventType}


def _keyword(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _instant(value: Any) -> datetime:
    if not isinstance(value, str):
        raise InputError("must be a time like 2021-07-09T01:00:00Z")
    return parse_instant(value)


def _text(record: dict[str, Any], key: str | None) -> str:
    value = record.get(key) if key else None
    if not isinstance(value, str | None):
        raise InputError(f"{key} must be text")
    return value or ""


def _name(record: dict[str, Any], key: str) -> str:
    name = _text(record, key).strip()
    if len(name) > _MAX_NAME_LENGTH:
        raise InputError(f"{key} is longer than {_MAX_NAME_LENGTH} characters")
    return name


def _path(path: str) -> str:
    if len(path.encode()) > _MAX_PATH_BYTES:
        raise InputError(f"is longer than {_MAX_PATH_BYTES:,} bytes")
    return path


def _event(record: Any) -> Event | None:
    """None stands for a type that a later version added."""
    if not isinstance(record, dict):
        raise InputError("must be an object")
    event_type = _EVENT_TYPES.get(_keyword(_text(record, "type")))
    if event_type is None:
        return None
    key = _SUBJECT_KEYS.get(event_type)
    subject = _name(record, key) if key in ("label", "milestone") else _text(record, key).strip()
    if event_type is EventType.REVIEWED:
        subject = ReviewState(_keyword(subject) or ReviewState.COMMENTED).value
    return Event(
        at=_instant(record.get("at")),
        type=event_type,
        actor=_name(record, "actor") or None,
        subject=subject,
        text=_text(record, _TEXT_KEYS.get(event_type)),
    )


def _not_too_many(events: Any) -> Any:
    if isinstance(events, list) and len(events) > MAX_EVENTS:
        raise InputError(f"there are more than {MAX_EVENTS:,}")
    return events


Instant = Annotated[datetime, BeforeValidator(_instant)]
Keyword = BeforeValidator(_keyword)
Name = Annotated[str, Field(max_length=_MAX_NAME_LENGTH), AfterValidator(str.strip)]
Count = Annotated[int, Field(ge=0, le=MAX_NUMBER)]
# Lists fail at their first fault, since a record of every fault could take gigabytes.
Names = Annotated[tuple[Name, ...], FailFast()]
Events = Annotated[
    tuple[Annotated[Any, AfterValidator(_event)], ...], FailFast(), BeforeValidator(_not_too_many)
]


class _Line(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _read_null_as_absent(cls, record: dict[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in record.items() if value is not None}


class _FileLine(_Line):
    repo: Repo
    path: Annotated[str, Field(min_length=1), AfterValidator(_path)]
    text: str
    seen_at: Instant | None = None


class _EarlierBodyLine(_Line):
    text: str
    until: Instant


class _ItemLine(_Line):
    repo: Repo
    number: Annotated[Count, Field(ge=1)]
    type: Annotated[ItemType, Keyword]
    title: str
    body: str = ""
    author: Name | None = None
    created_at: Instant
    updated_at: Instant
    closed_at: Instant | None = None
    state: Annotated[State, Keyword]
    labels: Names = ()
    milestone: Name | None = None
    assignees: Names = ()
    draft: bool = False
    base: str | None = None
    head: str | None = None
    additions: Count | None = None
    deletions: Count | None = None
    changed_files: Count | None = None
    files: Annotated[tuple[str, ...], FailFast()] = ()
    checks: Annotated[CheckState | None, Keyword] = None
    failing_jobs: Names = ()
    tide: Name | None = None
    gone_at: Instant | None = None
    earlier_bodies: Annotated[tuple[_EarlierBodyLine, ...], FailFast(), Field(max_length=1000)] = ()
    events: Events = ()


class _ChangeLine(_Line):
    at: Instant
    author: Name = ""
    action: Annotated[Action, Keyword]
    content: AnyContent | None = None


class _EntryLine(_Line):
    id: Annotated[str, Field(pattern=r"^[0-9A-Za-z_-]{1,64}$")]  # it goes into a URL
    at: Instant
    author: Annotated[Name, Field(min_length=1)]
    content: AnyContent
    retracted_at: Instant | None = None
    retracted_by: Name | None = None
    changes: Annotated[tuple[_ChangeLine, ...], FailFast()] = ()

    def history(self) -> EntryHistory[Content]:
        if not self.changes:
            return EntryHistory.of(Entry(**{k: v for k, v in self if k != "changes"}))
        for place, change in enumerate(self.changes):
            if (change.action is Action.ADDED) != (place == 0):
                raise InputError('changes: the first, and no other, must be "added"')
            if change.action.has_content != (type(change.content) is type(self.content)):
                raise InputError(f"changes: the content of number {place + 1} does not suit it")
        first, *later = (Change[Content](**dict(change)) for change in self.changes)
        return EntryHistory(self.id, (first,)).merged(EntryHistory(self.id, (first, *later)))


class _ReportLine(_Line):
    sig: SigName
    meeting: Name | None = None
    meeting_at: Instant
    stored_at: Instant
    files: dict[Annotated[str, Field(pattern="^[a-z]{1,10}$")], Base64Bytes]


class _ProposalLine(_Line):
    pull_request: Count
    commit: Annotated[str, Field(pattern="^[0-9a-f]{40,64}$")]  # it goes to git
    path: Annotated[str, Field(pattern="^(?i:keps)/"), AfterValidator(_path)]
    start: Instant
    kind: Literal["kep", "prr", "readme"]
    kep: Count
    releases: Annotated[tuple[Annotated[str, Field(pattern=r"^\d+\.\d+$")], ...], FailFast()] = ()
    findings: Annotated[tuple[str, ...], FailFast()] = ()
    content: str | None = None


class _MessageLine(_Line):
    key: Name
    sig: SigName
    kind: Name
    sent_at: Instant


class _RepoLine(_Line):
    repo: Repo
    private: bool = False
    dropped_at: Instant | None = None


class _ForgottenLine(_Line):
    repo: Repo
    at: Instant


class _CardLine(_Line):
    board: Annotated[str, AfterValidator(parse_board)]
    id: Annotated[Name, Field(min_length=1)]
    seen_at: Instant
    issue: Count | None = None
    title: str = ""
    fields: Annotated[dict[Name, str], Field(max_length=100)] | None = None


class _RowLine(_Line):
    name: str
    since: Instant | None = None
    failures: Count | None = None


class _RunLine(_Line):
    at: Instant
    result: Result


_Rows = tuple[Annotated[_RowLine, AfterValidator(lambda row: FailingRow(**dict(row)))], ...]
_Runs = tuple[Annotated[_RunLine, AfterValidator(lambda run: Run(**dict(run)))], ...]


def _worst_first(rows: tuple[FailingRow, ...]) -> tuple[FailingRow, ...]:
    return tuple(sorted(rows, key=lambda row: -(row.failures or 0)))


def _newest_first(runs: tuple[Run, ...]) -> tuple[Run, ...]:
    return tuple(sorted(runs, key=attrgetter("at"), reverse=True))


def _overruling(verdict: Health | None) -> Health | None:
    return verdict if verdict in (Health.FAILING, Health.FLAKY) else None


class _JobLine(_Line):
    dashboard: Name
    tab: Annotated[str, Field(max_length=500)]
    seen_at: Instant
    status: Annotated[Name | None, Keyword] = None
    is_stopped: bool = False
    failing: Annotated[_Rows, FailFast()] = ()
    job: str | None = None
    last_run_at: Instant | None = None
    runs: Annotated[_Runs, FailFast(), AfterValidator(_newest_first)] = ()
    flaky: Annotated[_Rows, FailFast(), AfterValidator(_worst_first)] = ()
    verdict: Annotated[Health | None, AfterValidator(_overruling)] = None
    is_presubmit: bool = False
    only_steps_failed_at: Instant | None = None


class _ReadingLine(_Line):
    dashboard: Name
    since: Instant
    through: Instant
    group: Name | None = None
    failed_at: Instant | None = None


# Those whose keys are simply their fields, by the name of the record.
_PLAIN: dict[str, tuple[type[Record], type[_Line]]] = {
    "file": (RepoFile, _FileLine),
    "proposal": (ProposedFile, _ProposalLine),
    "message": (SentMessage, _MessageLine),
    "card": (Card, _CardLine),
    "job": (JobState, _JobLine),
    "reading": (Reading, _ReadingLine),
    "repo": (RepoStatus, _RepoLine),
    "forgotten": (Forgotten, _ForgottenLine),
}


def from_json(record: dict[str, Any]) -> Record | None:
    """None stands for a kind of record that a later version added."""
    match _keyword(record.get("record")):
        case "item":
            fields = dict(_ItemLine.model_validate(record))
            fields["events"] = tuple(filter(None, fields["events"]))
            earlier = sorted(fields["earlier_bodies"], key=attrgetter("until"))
            fields["earlier_bodies"] = tuple(EarlierBody(x.text, x.until) for x in earlier)
            check_size(item := Item(**fields))
            return item
        case str(kind) if kind in _PLAIN:
            made, line = _PLAIN[kind]
            return made(**dict(line.model_validate(record)))
        case "report":
            return StoredReport(**dict(_ReportLine.model_validate(record)))
        case "entry":
            return _EntryLine.model_validate(record).history()
        case str(kind):
            _refuse_misspelt(kind, record)
            return None
    raise InputError('it has no "record" key to say what it is')


def _refuse_misspelt(kind: str, record: dict[str, Any]) -> None:
    """A known record under another name would be dropped without a word, as a later kind is."""
    for known, line in (("item", _ItemLine), ("file", _FileLine), ("entry", _EntryLine)):
        if all(key in record for key, field in line.model_fields.items() if field.is_required()):
            raise InputError(f'record: {kind[:40]!r} is unknown. Did you mean "{known}"?')


def to_json(record: Record) -> dict[str, Any]:
    for name, (kind, _) in _PLAIN.items():
        if type(record) is kind:
            return {"record": name} | {
                key: _written(x) for key, x in asdict(record).items() if x or key != "seen_at"
            }
    if isinstance(record, StoredReport):
        return {
            "record": "report",
            "sig": record.sig,
            **({"meeting": record.meeting} if record.meeting else {}),
            "meeting_at": format_instant(record.meeting_at),
            "stored_at": format_instant(record.stored_at),
            "files": {name: b64encode(data).decode() for name, data in record.files.items()},
        }
    if isinstance(record, EntryHistory):
        return _entry_to_json(record)
    assert isinstance(record, Item)
    line: dict[str, Any] = {"record": "item"}
    for key in _ItemLine.model_fields:
        value = getattr(record, key)
        if value is not None or key in ("author", "milestone"):
            line[key] = _written(value)
    line["earlier_bodies"] = [
        {"text": each.text, "until": format_instant(each.until)} for each in record.earlier_bodies
    ]
    for key in ("files", "failing_jobs", "earlier_bodies"):
        if not line[key]:
            del line[key]
    return line | {"events": [_event_to_json(event) for event in record.events]}


def _written(value: object) -> object:
    match value:
        case datetime():
            return format_instant(value)
        case tuple((dict(), *_)):
            return [{key: _written(x) for key, x in each.items()} for each in value]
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
