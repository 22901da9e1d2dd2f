"""Write the texts that wranglers and authors paste into Slack and e-mail."""

from collections import Counter
from collections.abc import Iterable

from django.conf import settings

from sigtrack.domain.items import Role, State
from sigtrack.domain.keps.checklist.check import Standing
from sigtrack.domain.keps.checklist.readiness import Checklist, Status
from sigtrack.domain.keps.metadata import Stage
from sigtrack.domain.schedule import Phase
from sigtrack.domain.times import format_day
from sigtrack.reports.keps.board import KepsReport
from sigtrack.reports.keps.kep import KepReport
from sigtrack.reports.keps.rows import KepRow
from sigtrack.reports.tables import kep_link

LIGHTS = {
    Status.TRACKED: "🟢",
    Status.WAITING: "🟡",
    Status.AT_RISK: "🔴",
    Status.UNKNOWN: "⚪",
    Status.MOVED: "⚫",
}
_GROWING = (Stage.ALPHA, Stage.BETA, Stage.STABLE)
_ROLES = {Phase.ENHANCEMENTS_FREEZE: Role.KEP, Phase.CODE_FREEZE: Role.CODE}
_TO_FILL_IN = "[fill in]"


def status_lines(report: KepsReport) -> str:
    deadline = (
        f", for {report.deadline.phrase}"
        if report.deadline and report.deadline is not Phase.RELEASE
        else ""
    )
    heading = f"{_heading(report)}{deadline}{_narrowing(report)}"
    return "\n".join([heading, *map(status_line, report.keps)])


def status_line(row: KepRow) -> str:
    what = f"KEP-{row.number} {row.title} ({row.stage or 'stage unknown'})"
    note = f" Note: {row.notes[-1].text}" if row.notes else ""
    exception = f" {row.exception}." if row.exception else ""
    status = "" if row.explanation.startswith(f"{row.status_label} in") else f"{row.status_label}. "
    said = f"{status}{row.explanation}{exception}{note}"
    return " ".join(f"{LIGHTS[row.status]} {what}: {said} {_address(row)}".split())


def weekly_metrics(report: KepsReport) -> str:
    if not report.total:
        return f"{_heading(report)}: none is known"
    staying = [row for row in report.keps if row.status is not Status.MOVED]
    stages = Counter(
        row.stage if row.stage in _GROWING else "deprecation" if row.stage else "unknown"
        for row in staying
    )
    statuses = Counter(row.status for row in report.keps)
    where = "of these in the release" if report.narrowed_to else "in the release"
    by_stage = [(name, stages[name]) for name in (*_GROWING, "deprecation", "unknown")]
    by_status = [(x.label_when(is_out=report.is_out).lower(), statuses[x]) for x in LIGHTS]
    return "\n".join(
        [
            f"{_heading(report)}{_narrowing(report)}: {len(staying)} {where}",
            f"By stage: {_counts(by_stage)}",
            f"By status: {_counts(by_status)}",
        ]
    )


def exception_request(report: KepReport) -> str | None:
    """Draft a request for the freeze that the KEP is nearest to missing. Authors add the rest."""
    row = report.readiness
    missing = _freeze_at_stake(row) if row and report.releases and not row.subproject else None
    if row is None or missing is None:
        return None
    role = _ROLES[missing.deadline]
    pulls = [
        f"  {pull.url} ({pull.state or 'state unknown'})"
        for pull in row.pull_requests
        if pull.role is role and pull.implements and pull.state is not State.CLOSED
    ]
    facts = [f for c in missing.checks if c.state is not Standing.MET for f in c.evidence]
    return "\n".join(
        [
            f"{missing.deadline.label} exception for KEP-{row.number} in {row.release}",
            "",
            f"Enhancement: {row.title}",
            f"Stage: {row.stage or _TO_FILL_IN}",
            f"SIG: {row.sig or _TO_FILL_IN}",
            f"Tracking issue: {report.issue_url or _TO_FILL_IN}",
            "Pull requests:",
            *(pulls or ["  none is linked"]),
            f"Where the work stands on {format_day(report.as_of)}:",
            *(f"  {text}" for text in dict.fromkeys(fact.text for fact in (*facts, *row.flags))),
            f"Days needed: {_TO_FILL_IN}",
            f"Why it is critical for this release: {_TO_FILL_IN}",
            f"Risks of landing it late: {_TO_FILL_IN}",
            f"Risks of cutting it: {_TO_FILL_IN}",
        ]
    )


def _freeze_at_stake(row: KepRow) -> Checklist | None:
    """Past enhancements freeze, a merged KEP can only be late with its code."""
    is_early = row.deadline in (Phase.PRR_FREEZE, Phase.ENHANCEMENTS_FREEZE) or not row.merged
    freeze = Phase.ENHANCEMENTS_FREEZE if is_early else Phase.CODE_FREEZE
    current = [x for x in row.checklists if x.is_current and x.state is not Standing.MET]
    just_missed = [
        x for x in current if x.deadline in _ROLES and x.passed and x.state is Standing.UNMET
    ]
    ahead = [x for x in current if x.deadline is freeze and row.status is not Status.MOVED]
    asked = {request.freeze.phase for request in row.exceptions if request.freeze}
    is_given_up = (row.latest_milestone or row.release) > row.release
    found = next(iter(just_missed or ahead), None)
    return None if is_given_up or (found and found.deadline in asked) else found


def _heading(report: KepsReport) -> str:
    invented = "(Invented demo data) " if report.invented else ""
    whose = report.subproject or report.sig_title
    return f"{invented}{whose}, KEPs of {report.release} on {format_day(report.as_of)}"


def _narrowing(report: KepsReport) -> str:
    words = report.narrowed_to
    return f", filtered to {words} ({len(report.keps)} of {report.total})" if words else ""


def _address(row: KepRow) -> str:
    """The demo's numbers would lead to real people's unrelated work."""
    return "" if settings.SIGTRACK.demo else kep_link(row.number, row.subproject).url or ""


def _counts(counts: Iterable[tuple[str, int]]) -> str:
    return ", ".join(f"{name} {count}" for name, count in counts if count or name != "unknown")
