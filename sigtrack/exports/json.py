from functools import cache
from typing import Any

from pydantic import TypeAdapter

from sigtrack.reports.base import Report


def to_json(report: Report) -> bytes:
    report_type: type = type(report)
    return _adapter(report_type).dump_json(report, indent=2) + b"\n"


@cache
def _adapter(report_type: type) -> TypeAdapter[Any]:
    return TypeAdapter(report_type)
