from sigtrack.store.models.backports import Pick, PickRequest
from sigtrack.store.models.ci import JobState, Reading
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
    FailureIssue,
    IssueTerm,
    Item,
    KepLink,
    MergeCase,
    Pace,
    Participant,
    Presence,
    SearchText,
    Span,
    TitleForm,
    TrackingRemark,
)
from sigtrack.store.models.outbox import Hook, Notice, OutboxMessage, Watch
from sigtrack.store.models.reports import StoredFile
from sigtrack.store.models.sources import Coverage, Lease, Marker, RepoStatus, Source, WantedItem
from sigtrack.store.models.subprojects import Citation, GitRef, KepChange, KepCitation, Milestone

__all__ = [
    "Card",
    "Citation",
    "Coverage",
    "Entry",
    "Event",
    "FailureIssue",
    "FileRevision",
    "GateList",
    "GitRef",
    "Hook",
    "IssueTerm",
    "Item",
    "JobState",
    "KepChange",
    "KepCitation",
    "KepLink",
    "Lease",
    "Marker",
    "MergeCase",
    "Milestone",
    "Notice",
    "OutboxMessage",
    "Pace",
    "ParsedFile",
    "Participant",
    "Pick",
    "PickRequest",
    "Presence",
    "ProposedRevision",
    "Reading",
    "RepoFile",
    "RepoStatus",
    "SearchText",
    "Source",
    "Span",
    "StoredFile",
    "TitleForm",
    "TrackingRemark",
    "WantedItem",
    "Watch",
]
