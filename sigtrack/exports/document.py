"""A report laid out as headings, sentences and tables, which every file format can then write."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from enum import Flag, auto

UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class Link:
    text: str | int
    url: str | None


@dataclass(frozen=True, slots=True)
class Command:
    """For Prow, which reads one from each line. It has to work when it is pasted."""

    text: str


# All text is plain, and may come from anyone. Each format escapes it in its own way.
# None is a cell with nothing to say; one whose value is missing holds UNKNOWN.
Cell = str | int | float | date | datetime | Link | Command | None
Line = str | Sequence[Cell]  # the parts of a line are joined as they are


class Medium(Flag):
    """Notes want a few figures, and a spreadsheet the rows behind them."""

    PROSE = auto()  # Markdown and HTML
    WORKBOOK = auto()
    CSV = auto()
    SPREADSHEET = WORKBOOK | CSV
    ANY = PROSE | SPREADSHEET


@dataclass(frozen=True)
class Section:
    title: str
    lines: Sequence[Line] = ()
    columns: Sequence[str] = ()
    rows: Sequence[Sequence[Cell]] = ()
    as_bullets: bool = False  # in Markdown and HTML; a spreadsheet always has the table
    unknown: bool = False  # the data is missing, so no rows does not mean that there are none
    media: Medium = Medium.ANY

    @property
    def sentences(self) -> Sequence[Line]:
        """The lines, and why there is no table if they do not say."""
        if self.rows or self.lines:
            return self.lines
        return ["Unknown." if self.unknown else "None."]


@dataclass(frozen=True)
class Document:
    title: str
    as_of: datetime
    caveats: Sequence[str]  # that it is invented, or incomplete
    sections: Sequence[Section]

    def sections_for(self, medium: Medium) -> list[Section]:
        return [section for section in self.sections if medium in section.media]
