"""Several messages share these phrases and links."""

from datetime import datetime
from urllib.parse import urlencode

from sigtrack.catalog import REPORTS
from sigtrack.domain.releases import Release
from sigtrack.domain.schedule import Deadline
from sigtrack.domain.times import format_countdown
from sigtrack.notify.message import Line, TextRun, bullet
from sigtrack.reports.keps.rows import KepRow
from sigtrack.store.site import site_url


def url(path: str, **query: str | Release | None) -> str:
    given = urlencode({key: str(value) for key, value in query.items() if value}, safe=":")
    return f"{site_url()}{path}{'?' if given else ''}{given}"


def report_url(name: str, sig: str, **query: str | Release | None) -> str:
    """Return the address of the report's page, or else of its export as a web page."""
    if not REPORTS[name].template:
        return url(f"/api/v1/sigs/{sig}/{name}", format="html", **query)
    return url(f"/sig/{sig}/{REPORTS[name].path}", **query)


def countdown(deadline: Deadline, as_of: datetime) -> str:
    return f"{deadline.name.label} {format_countdown(deadline.at, as_of)}, {deadline.due}"


def kep_bullet(row: KepRow) -> Line:
    name = TextRun(
        f"KEP-{row.number}", url(f"/keps/{row.number}/", release=row.release, folder=row.folder)
    )
    who = [row.wrangler] if row.wrangler else []
    exception = f" {row.exception}." if row.exception else ""
    return bullet(name, row.title, f"{row.status.label}. {row.explanation}{exception}", who)
