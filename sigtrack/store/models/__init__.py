from sigtrack.store.models.entries import Entry
from sigtrack.store.models.files import (
    Card,
    FileRevision,
    GateList,
    ParsedFile,
    ProposedRevision,
    RepoFile,
)
from sigtrack.store.models.items import (
    Event,
    Item,
    KepLink,
    Pace,
    Participant,
    Presence,
    Span,
    TrackingRemark,
)
from sigtrack.store.models.outbox import Hook, OutboxMessage, Watch
from sigtrack.store.models.reports import StoredFile
from sigtrack.store.models.sources import Coverage, Lease, Marker, RepoStatus, Source, WantedItem

__all__ = [
    "Card",
    "Coverage",
    "Entry",
    "Event",
    "FileRevision",
    "GateList",
    "Hook",
    "Item",
    "KepLink",
    "Lease",
    "Marker",
    "OutboxMessage",
    "Pace",
    "ParsedFile",
    "Participant",
    "Presence",
    "ProposedRevision",
    "RepoFile",
    "RepoStatus",
    "Source",
    "Span",
    "StoredFile",
    "TrackingRemark",
    "WantedItem",
    "Watch",
]
