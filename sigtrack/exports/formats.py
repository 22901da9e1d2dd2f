"""List the file formats, by name, for the command line, the API and stored reports."""

from collections.abc import Callable
from dataclasses import dataclass

from sigtrack.domain.errors import InputError
from sigtrack.exports.csv import to_csv
from sigtrack.exports.document import Document
from sigtrack.exports.html import to_html
from sigtrack.exports.markdown import to_markdown
from sigtrack.exports.text import to_text
from sigtrack.exports.xlsx import to_xlsx


@dataclass(frozen=True)
class Format:
    extension: str  # without the dot
    content_type: str
    write: Callable[[Document], bytes] | None  # None for JSON, which is the report itself
    is_binary: bool = False


_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

# A meeting's report is stored in each of these.
STORED_FORMATS = {
    each.extension: each
    for each in (
        Format("json", "application/json", None),
        Format("md", "text/markdown; charset=utf-8", to_markdown),
        Format("csv", "text/csv; charset=utf-8", to_csv),
        Format("xlsx", _XLSX, to_xlsx, is_binary=True),
        Format("html", "text/html; charset=utf-8", to_html),
    )
}
FORMATS = STORED_FORMATS | {"text": Format("txt", "text/plain; charset=utf-8", to_text)}
_BY_ANY_NAME = FORMATS | {"markdown": FORMATS["md"], "txt": FORMATS["text"]}


def match_format(text: str) -> Format | None:
    return _BY_ANY_NAME.get(text.strip().lower())


def parse_format(text: str) -> Format:
    if found := match_format(text):
        return found
    raise InputError(f"{text[:40]!r} is no format. Choose from {', '.join(FORMATS)}.")
