"""Which layout each report has."""

from collections.abc import Callable
from typing import Any, get_type_hints

from sigtrack.domain.errors import InputError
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

_LAYOUTS: tuple[Callable[[Any], Document], ...] = (
    meeting_document,
    triage_document,
    weekly_document,
    queues_document,
    api_review_document,
    reviewers_document,
    overview_document,
    burndown_document,
    schedule_document,
    keps_document,
    retro_document,
    trends_document,
    kep_document,
    person_document,
    status_document,
)
# A layout's signature already says which report it takes.
_BY_TYPE = {get_type_hints(layout)["report"]: layout for layout in _LAYOUTS}


def to_document(report: Report) -> Document:
    if type(report) not in _BY_TYPE:
        raise InputError("This report comes only as JSON.")
    return _BY_TYPE[type(report)](report)
