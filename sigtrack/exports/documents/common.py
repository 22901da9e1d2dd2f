"""What the layouts share."""

from collections.abc import Iterable, Sequence

from sigtrack.domain.items import GITHUB_URL
from sigtrack.exports.document import Document, Link, Section
from sigtrack.reports.base import Report
from sigtrack.reports.coverage import Coverage


def document(
    report: Report, title: str, sections: Iterable[Section], coverage: Coverage | None = None
) -> Document:
    caveats = ["Invented demo data."] if report.invented else []
    if coverage and coverage.gaps:
        caveats.append(f"{coverage.state.capitalize()}: {' '.join(coverage.gaps)}")
    return Document(title, report.as_of, caveats, list(sections))


def issue_link(text: str | int, repo: str, number: int) -> Link:
    return Link(text, f"{GITHUB_URL}/{repo}/issues/{number}")


def listed(names: Sequence[object]) -> str:
    return ", ".join(map(str, names))
