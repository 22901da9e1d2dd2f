from sigtrack.store.models.files import FileKind, FileRevision, RepoFile
from sigtrack.store.models.items import Event, Item, Presence, Span
from sigtrack.store.models.sources import Coverage, Lease, Source, WantedItem

__all__ = [
    "Coverage",
    "Event",
    "FileKind",
    "FileRevision",
    "Item",
    "Lease",
    "Presence",
    "RepoFile",
    "Source",
    "Span",
    "WantedItem",
]
