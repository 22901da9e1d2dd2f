from functools import cache
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import to_json as dump

from sigtrack.reports.base import Report
from sigtrack.reports.tables import Table

_ABOUT_EVERY_LIST = {
    "as_of",
    "invented",
    "filter_notes",
    "git_gaps",
    "sig",
    "coverage",
    "source_ends",
    "year",
}


def to_json(report: Report, only: Table[Any] | None = None) -> bytes:
    report_class: type = type(report)
    if only is None:
        return _adapter(report_class).dump_json(report, indent=2) + b"\n"
    about = _adapter(report_class).dump_python(report, mode="json", include=_ABOUT_EVERY_LIST)
    rows = [_adapter(row.__class__).dump_python(row, mode="json") for row in only.rows]
    table = {
        "list": only.key,
        "title": only.title,
        "rows": None if only.unknown and not rows else rows,
    }
    return dump(about | table, indent=2) + b"\n"


@cache  # an adapter takes tens of milliseconds to build
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
