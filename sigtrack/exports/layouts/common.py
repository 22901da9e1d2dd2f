"""The layouts share these parts."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from django.conf import settings

from sigtrack.domain.items import GITHUB_URL
from sigtrack.domain.sigs import unlisted_sig
from sigtrack.exports.cells import parts_of
from sigtrack.exports.document import Document, Section, sections_of
from sigtrack.reports.base import Report
from sigtrack.reports.coverage import Coverage
from sigtrack.reports.tables import Cell, Link, Table, listed

# The reports cannot tell a SIG with no KEPs from a repository that has not been read yet.
NO_KEPS = "Unknown: no KEP was found for this release."


def document(
    report: Report,
    title: str,
    sections: Iterable[Section],
    coverage: Coverage | None = None,
    gaps: Iterable[str] = (),
) -> Document:
    caveats = ["Invented demo data."] if report.invented else []
    caveats += (*report.filter_notes, *getattr(report, "source_ends", ()))
    if coverage and not {settings.SIGTRACK.kubernetes.roles.code}.issuperset(coverage.repos):
        caveats.append(f"Counts {listed(coverage.repos)}.")
    if lacking := dict.fromkeys((*report.git_gaps, *(coverage.gaps if coverage else ()))):
        state = "Unknown" if coverage and coverage.is_unknown else "Partial"
        caveats.append(f"{state}: {' '.join(lacking)}")
    if coverage and coverage.is_past_the_end and not coverage.is_unknown:
        caveats.append("The data ends before this date, so lists show what was last seen.")
    if report.invented:
        sections = map(_off_github, sections)
    return Document(title, report.as_of, [*caveats, *gaps], list(sections))


def tables_document(report: Report, title: str, tables: Iterable[Table[Any]]) -> Document:
    """The title follows the name of the SIG, if the report is about one."""
    if sig := getattr(report, "sig", None):
        title = f"{sig_title(sig)} {title.lower() if title[1:].islower() else title}"
    title = words(title, report.edition)
    return document(report, title, sections_of(*tables), getattr(report, "coverage", None))


def _off_github(section: Section) -> Section:
    """The demo's numbers would lead to real people's unrelated work."""

    def unlinked(cell: Cell) -> Cell:
        if isinstance(cell, Link) and (cell.url or "").startswith(f"{GITHUB_URL}/"):
            return replace(cell, url=None)
        return cell

    return replace(
        section,
        lines=[list(map(unlinked, parts_of(line))) for line in section.lines],
        rows=[list(map(unlinked, row)) for row in section.rows],
    )


def sig_title(name: str) -> str:
    return unlisted_sig(name).full_title


def words(*parts: object) -> str:
    return " ".join(str(part) for part in parts if part)
