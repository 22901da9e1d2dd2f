"""Several messages share these phrases and links."""

from datetime import datetime

from sigtrack.addresses import absolute, address
from sigtrack.domain.schedule import Deadline
from sigtrack.domain.times import format_countdown
from sigtrack.notify.message import Line, TextRun, bullet
from sigtrack.reports.keps.rows import KepRow


def url(page: str, /, **options: object) -> str:
    return absolute(address(page, options))


def countdown(deadline: Deadline, as_of: datetime) -> str:
    return f"{deadline.name.label} {format_countdown(deadline.at, as_of)}, {deadline.due}"


def kep_bullet(row: KepRow) -> Line:
    name = TextRun(
        f"KEP-{row.number}",
        url("kep", number=row.number, release=row.release, folder=row.folder, repo=row.subproject),
    )
    who = [row.wrangler] if row.wrangler else []
    exception = f" {row.exception}." if row.exception else ""
    return bullet(name, row.title, f"{row.why_it_is_raised}{exception}", who)
