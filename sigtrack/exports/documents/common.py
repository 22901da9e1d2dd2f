"""What the layouts share."""

from collections.abc import Iterable
from dataclasses import replace

from django.conf import settings

from sigtrack.domain.items import GITHUB_URL, Ref
from sigtrack.domain.sigs import unlisted_sig
from sigtrack.exports.cells import parts_of
from sigtrack.exports.document import UNKNOWN, Cell, Command, Document, Link, Section
from sigtrack.reports.base import Report
from sigtrack.reports.coverage import Coverage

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
    caveats += report.filter_notes
    if coverage and not {settings.SIGTRACK.roles.code}.issuperset(coverage.repos):
        caveats.append(f"Counts {listed(coverage.repos)}.")
    if lacking := dict.fromkeys((*report.git_gaps, *(coverage.gaps if coverage else ()))):
        state = "Unknown" if coverage and coverage.is_unknown else "Partial"
        caveats.append(f"{state}: {' '.join(lacking)}")
    if coverage and coverage.is_past_the_end and not coverage.is_unknown:
        caveats.append("This time has not been read, so lists show what was last seen.")
    if report.invented:
        sections = map(_off_github, sections)
    return Document(title, report.as_of, [*caveats, *gaps], list(sections))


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


def kep_link(number: int) -> Link:
    return Link(number, Ref(settings.SIGTRACK.enhancements_repo, number).url)


def item_name(repo: str, number: int) -> str:
    """In full, but for the main repository, so that it is a link when pasted on GitHub."""
    return f"{'' if repo in settings.SIGTRACK.repos[:1] else repo}#{number}"


def sig_title(name: str) -> str:
    return unlisted_sig(name).full_title


def command(text: str | None) -> Cell:
    return Command(text) if text else None


def known(value: Cell) -> Cell:
    return UNKNOWN if value is None else value


def listed(names: Iterable[object]) -> str:
    return ", ".join(map(str, names))


def words(*parts: object) -> str:
    return " ".join(str(part) for part in parts if part)
