"""Which layout each report has."""

from collections.abc import Callable
from typing import Any, get_type_hints

from sigtrack.exports.document import Document
from sigtrack.exports.documents.burndown import burndown_document
from sigtrack.exports.documents.comparisons import overview_document, trends_document
from sigtrack.exports.documents.items import queues_document, triage_document
from sigtrack.exports.documents.keps import kep_document, keps_document
from sigtrack.exports.documents.meeting import meeting_document
from sigtrack.exports.documents.retro import retro_document
from sigtrack.exports.documents.reviews import (
    api_review_document,
    person_document,
    reviewers_document,
)
from sigtrack.exports.documents.schedule import schedule_document
from sigtrack.exports.documents.status import status_document
from sigtrack.exports.documents.weekly import weekly_document
from sigtrack.reports.base import Report

_LAYOUTS: dict[str, Callable[[Any], Document]] = {
    "meeting": meeting_document,
    "triage": triage_document,
    "weekly": weekly_document,
    "queues": queues_document,
    "api-review": api_review_document,
    "reviewers": reviewers_document,
    "sigs": overview_document,
    "burndown": burndown_document,
    "schedule": schedule_document,
    "keps": keps_document,
    "retro": retro_document,
    "trends": trends_document,
    "kep": kep_document,
    "person": person_document,
    "status": status_document,
}
# By the catalog's names. A layout's signature already says which report it takes.
REPORT_TYPES: dict[str, type[Report]] = {
    name: get_type_hints(layout)["report"] for name, layout in _LAYOUTS.items()
}
_BY_TYPE = {REPORT_TYPES[name]: layout for name, layout in _LAYOUTS.items()}


def to_document(report: Report) -> Document:
    return _BY_TYPE[type(report)](report)
